#!/usr/bin/env bash
# Times the methods on emulated tori. Needs root, for network namespaces.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
install_packages iproute2 python3

# run_compare SHAPE MBIT ARGUMENT...
run_compare() {
    echo "Emulated $1 torus, $2 Mbit/s"
    timeout 900 bench/drivers/torus_net.py "$1" "$2" -x "LD_PRELOAD=$PWD/build/.libs/libtoroid-scalapack.so" \
        "$PWD/build/bench/compare" "${@:3}" --torus "$1" --rounds 3
}

run_compare 3x3 50 --size 2304 --method cannon --method sd-cannon
run_compare 4x4 25 --size 2048 --method cannon --method sd-cannon
run_compare 3x3x3x3 5 --size 1152 --method cannon --method sd-cannon
# Here computing and communicating take about as long as each other.
run_compare 1x2 1000 --size 2048
run_compare 2x2 250 --size 4096
run_compare 1x2 500 --size 4096
run_compare 1x2 330 --size 6144

run_compare 3x3 50 transpose --size 1536 --method direct --method alltoall --method mesh
transpose_methods=(--method direct --method alltoall --method mesh --method hypercube)
run_compare 4x4 25 transpose --size 1536 "${transpose_methods[@]}"
run_compare 2x2x2x2 25 transpose --size 1536 "${transpose_methods[@]}"
run_compare 1x8 50 transpose --size 1536 --block 192 --method direct --method alltoall

timeout 900 bench/drivers/torus_net.py --links 3x3x3x3 5 "$PWD/build/toroid" bench gemm --torus 3x3x3x3 \
    --size 1152 --repeat 10 --method sd-cannon |
    awk '$1 == "link" { links++; if (min == "" || $4 < min) min = $4; if ($4 > max) max = $4 }
        END { print "SD-Cannon put from", min, "to", max, "bytes on each of", links, "links" }'
