#!/usr/bin/env bash
# Times square, large-k, tall, small-k and symmetric GEMMs on two cores, drop-in included.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

for block in 1 8 64 1500; do
    run_compare_preloaded 2 --size 3000 --block "$block"
done
run_compare_preloaded 2 --size 3000 --block 1 --grid 2x1
run_compare_preloaded 2 --size 3000 --trans TT
run_compare_preloaded 2 --size 4096
run_compare_preloaded 2 --size 5003 --block 37 --rounds 3
run_compare_preloaded 1 --size 3000 --block 1
for grid in 1x2 2x1; do
    run_compare_preloaded 2 --grid "$grid" --size 512x512x131072 --trans TN
    run_compare_preloaded 2 --grid "$grid" --size 1024x1024x32768 --trans NT
    run_compare_preloaded 2 --grid "$grid" --size 16384x64x4096
    run_compare_preloaded 2 --grid "$grid" --size 6144x6144x128
    run_compare_preloaded 2 --grid "$grid" --size 3072x3072x8192 --trans NT --same-array --rounds 5
done
