#!/usr/bin/env bash
# Times the GEMV kernels on one core, and GEMV and the normal operator on two ranks.
# Arguments go to build/bench/kernels, as in --peer libmkl_rt.so.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
install_packages libblis4-openmp
libraries=/usr/lib/$(cc -print-multiarch)

processor=$(build/toroid info | sed -En 's/^GEMV +for ([^,]*),.*/\1/p')
OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 MKL_THREADING_LAYER=SEQUENTIAL \
    taskset -c 0 build/bench/kernels "$processor" --sweep --peer "$libraries/libopenblas.so.0" \
    --peer "$libraries/blis-openmp/libblis.so.4" "$@" 64x64 100x100 256x256 1000x1000 4096x4096 \
    16384x16384 2000000x8 200000x100 8x2000000 100x200000

run_compare() {
    run_compare_preloaded 2 "$@" --tasks
}

run_compare gemv --size 16384
run_compare gemv --size 16384 --trans TN
run_compare gemv --size 9001x5003 --grid 2x1 --block 37 --plain-arrays
run_compare gemv --size 256
run_compare normal --size 16384
run_compare normal --size 9216
run_compare normal --size 9216 --plain-arrays
run_compare normal --size 9216 --grid 2x1
