#!/usr/bin/env bash
# Measures tracing overhead, and writes the tutorial's traces, pages and images to build/overlap.
# Needs root, for network namespaces.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
install_packages iproute2 python3 chromium
source_root=$PWD
mkdir -p build/overlap
cd build/overlap

for size in 64x301 256x301 1024x101 2048x61; do
    echo "Product of side ${size%x*} on two ranks"
    timeout 600 mpirun -n 2 "$source_root/build/bench/tracing" $size scratch.json
done
echo "Product of side 2048 on an emulated 1x2 torus, 2000 Mbit/s"
timeout 600 "$source_root/bench/drivers/torus_net.py" 1x2 2000 "$source_root/build/bench/tracing" 2048x41 scratch.json

# record_trace NAME SHAPE MBIT ARGUMENT...; binds the ranks to cores round-robin.
record_trace() {
    # shellcheck disable=SC2016 # Each rank's shell expands the variables.
    timeout 300 "$source_root/bench/drivers/torus_net.py" "$2" "$3" \
        sh -c 'exec taskset -c $((OMPI_COMM_WORLD_RANK % $(nproc))) "$@"' - \
        "$source_root/build/toroid" bench gemm --torus "$2" --repeat 1 --trace "$1.json" "${@:4}" >/dev/null
}

# render_report NAME WIDTH,HEIGHT TRACE...
render_report() {
    "$source_root/build/toroid" report "${@:3}" -o "$1.html"
    chromium --headless --no-sandbox --hide-scrollbars --disable-background-networking \
        --window-size="$2" --screenshot="$1.png" "$1.html" 2>/dev/null
}

for overlap in on off; do
    for mbit in 50 2000; do
        record_trace "$mbit-mbit-$overlap" 1x2 $mbit --size 2048 --overlap $overlap
    done
    for method in cannon sd-cannon summa; do
        record_trace "$method-$overlap" 3x3 100 --size 2304 --method $method --overlap $overlap
    done
done
"$source_root/build/toroid" report {50,2000}-mbit-{on,off}.json
render_report overlap 1240,378 2000-mbit-{on,off}.json
render_report methods 1600,2030 {cannon,sd-cannon,summa}-on.json {cannon,sd-cannon,summa}-off.json
