#!/usr/bin/python3
"""Times an unchanged ScaLAPACK program with and without the drop-in, in alternating runs."""

import argparse
import random
import statistics
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.process import BUILD, PRELOAD_OPTION, build_mpirun_command, draw_grid_rows


FACTORIZATIONS = ["getrf", "potri", "potrf", "sygst", "syevd"]


def list_standard_cases(grid_rows: int, max_size: int) -> list[str]:
    sizes = [8, 16, 32, 64, 128, 256, 512, 768, 1024, 1536, 2048, 4096, 8192]
    cases = [("gemm", n, 64) for n in sizes] + [("gemm", 32, 8)]
    for routine in FACTORIZATIONS:
        cases += [(routine, 64, 32), (routine, 256, 32), (routine, 1280, 32), (routine, 4096, 64)]
    return [f"{r} {n} {n} {n} NN {block} {grid_rows}" for r, n, block in cases if n <= max_size]


def draw_layout(rng: random.Random, ranks: int) -> str:
    block = rng.choice([1, 8, 32, 64, 64, 128, 500])
    return f"{block} {draw_grid_rows(rng, ranks)}"


def draw_gemm_cases(count: int, seed: int, ranks: int) -> list[str]:
    rng = random.Random(seed)
    cases: list[str] = []
    while len(cases) < count:
        m, n, k = (round(2 ** rng.uniform(1, 16)) for _ in range(3))
        if 1e6 < m * n * k < 5e9 and max(m * n, m * k, n * k) < 3e7:
            transposes = rng.choice(["NN", "NN", "NT", "TN", "TT"])
            cases.append(f"gemm {m} {n} {k} {transposes} {draw_layout(rng, ranks)}")
    return cases


def draw_geadd_cases(count: int, seed: int, ranks: int) -> list[str]:
    rng = random.Random(seed)
    cases: list[str] = []
    while len(cases) < count:
        m, n = (round(2 ** rng.uniform(1, 16)) for _ in range(2))
        if 1e3 < m * n < 4e7:
            routine = rng.choice(["geadd", "geadd", "gemr2d"])
            transposes = rng.choice(["NN", "NT", "TN", "TN", "TT"]) if routine == "geadd" else "NN"
            cases.append(f"{routine} {m} {n} {n} {transposes} {draw_layout(rng, ranks)}")
    return cases


def time_cases(cases: list[str], ranks: int, preload: bool) -> list[float]:
    result = subprocess.run(
        build_mpirun_command(ranks, f"{PRELOAD_OPTION * preload} {BUILD}/bench/host", timeout=3600),
        input="".join(case + "\n" for case in cases),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [float(field) for field in result.stdout.split()]


CASE_GENERATORS = {"products": draw_gemm_cases, "sums": draw_geadd_cases}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--grid-rows", type=int, default=1, help="for the standard sizes")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--largest", type=int, default=8192, help="skip larger sizes")
    parser.add_argument(
        "--routines", nargs="+", choices=["gemm", *FACTORIZATIONS], help="for the standard sizes"
    )
    parser.add_argument("--random", type=int, metavar="COUNT", help="time random shapes instead")
    parser.add_argument(
        "--kind", choices=CASE_GENERATORS, default="products", help="of the random shapes"
    )
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    cases = list_standard_cases(options.grid_rows, options.largest)
    if options.routines:
        cases = [case for case in cases if case.split()[0] in options.routines]
    if options.random:
        cases = CASE_GENERATORS[options.kind](options.random, options.seed, options.ranks)
    rounds = [
        (time_cases(cases, options.ranks, False), time_cases(cases, options.ranks, True))
        for _ in range(options.rounds)
    ]
    print(f"{'routine m n k op block P':36}{'without':>12}{'with':>12}{'speed-up':>10}")
    for i, case in enumerate(cases):
        plain, preloaded = (statistics.median(pair[j][i] for pair in rounds) for j in (0, 1))
        ratio = statistics.median(pair[0][i] / pair[1][i] for pair in rounds)
        print(f"{case:36}{plain:12.3e}{preloaded:12.3e}{ratio:10.2f}")


if __name__ == "__main__":
    main()
