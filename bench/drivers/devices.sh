#!/usr/bin/env bash
# Runs the tests and then the benchmarks on a device: bench/drivers/devices.sh [cuda|opencl].
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

device=${1:-cuda}
scripts/test-devices "$device"
build_for_device "$device"
extents=(16384 32768)
[[ $device == cuda ]] || extents=(2048 3072)

# run_benchmark DEVICES EXTENT [VARIABLE...]
run_benchmark() {
    env TOROID_DEVICES="$1" "${@:3}" timeout 1800 "$TESTED_BUILD/bench/devices" "$2x3"
}

run_benchmark "$device" "${extents[0]}"
run_benchmark "cpu+$device" "${extents[0]}"
run_benchmark "$device" "${extents[1]}"
echo "With device memory for a quarter of the operands"
run_benchmark "$device" "${extents[0]}" "STARPU_LIMIT_${device^^}_MEM=$((6 * extents[0] ** 2 >> 20))"
