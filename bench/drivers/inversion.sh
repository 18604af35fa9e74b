#!/usr/bin/env bash
# Times the gravity example on two cores, against threaded OpenBLAS and BLIS. Arguments are extents.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
install_packages libblis4-openmp
libraries=/usr/lib/$(cc -print-multiarch)
(($# > 0)) || set -- 32 48 64 96 128 160

# Prints the median seconds of three runs, or of one run if the extent is over 64.
print_median_seconds() {
    for _ in $(seq $((extent <= 64 ? 3 : 1))); do
        timeout 900 "$@" 2>/dev/null | sed -E 's/.*"seconds": ([^,]*),.*/\1/'
    done | sort -g | awk '{ times[NR] = $1 } END { printf " %10.4g", times[int((NR + 1) / 2)] }'
}

printf '%4s %10s %10s %10s %10s %10s\n' side '2 ranks' '2 workers' single OpenBLAS BLIS
for extent in "$@"; do
    example=(build/toroid-gravity invert --example "$extent" --json)
    printf '%4d' "$extent"
    print_median_seconds mpirun -n 2 "${example[@]}"
    print_median_seconds "${example[@]}"
    print_median_seconds mpirun -n 2 "${example[@]}" --jacobian single
    print_median_seconds build/bench/inversion "$extent" "$libraries/libopenblas.so.0"
    print_median_seconds env OMP_NUM_THREADS=2 build/bench/inversion "$extent" "$libraries/blis-openmp/libblis.so.4"
    echo
done
