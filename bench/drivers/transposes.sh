#!/usr/bin/env bash
# Times transposes, redistributions and the slab exchange on two cores. Arguments go to compare.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
extra=("$@")

run_compare() {
    run_compare_preloaded 2 "$@" --tasks --rounds 5 "${extra[@]}"
}

run_compare transpose --size 8192
run_compare transpose --size 8192 --plain-arrays
for block in 8 16 37 512; do
    run_compare transpose --size 8192 --block "$block" --plain-arrays
done
run_compare transpose --size 7000x9000 --block 32 --grid 2x1 --plain-arrays
run_compare transpose --size 1000000x40 --plain-arrays
run_compare redistribute --size 8192 --block 36 --to-block 128 --plain-arrays
run_compare redistribute --size 8192 --block 36 --to-block 128 --grid 2x1 --plain-arrays
# Other peers may never finish with a block size of 1.
extra=()
run_compare transpose --size 8192 --block 1 --plain-arrays
run_compare redistribute --size 8192 --block 1 --to-block 8 --grid 2x1 --plain-arrays
timeout 900 mpirun -n 2 build/toroid bench transpose --size 8192 --in-place --json

if [[ -x build/bench/slabs ]]; then
    for size in 8192x8192 6000x10002 1024x1024 64x64; do
        timeout 900 mpirun -n 2 build/bench/slabs "$size"
    done
fi
