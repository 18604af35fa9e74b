#!/usr/bin/python3
"""Times the planner's selection against every forced method, on seeded random shapes."""

import argparse
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.process import run_compare, draw_grid_rows

METHODS = ["summa", "cannon", "stationary-a", "stationary-b"]


def draw_case(rng: random.Random, ranks: int) -> str:
    while True:
        m, n, k = (round(2 ** rng.uniform(4, 16)) for _ in range(3))
        if 5e8 < m * n * k < 5e9 and max(m * n, m * k, n * k) < 5e7:
            rows = draw_grid_rows(rng, ranks)
            transposes = rng.choice(["NN", "NT", "TN", "TT"])
            block = rng.choice([1, 8, 32, 64, 128, 500])
            shape = f"--size {m}x{n}x{k} --trans {transposes} --block {block}"
            return f"{shape} --grid {rows}x{ranks // rows}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    method_options = " ".join(f"--method {method}" for method in METHODS)
    slowdowns = []
    for _ in range(options.count):
        case = draw_case(rng, options.ranks)
        times = run_compare(f"{case} {method_options}", options.ranks)
        best = min(METHODS, key=lambda method: times[method])
        slowdowns.append(times["Toroid"] / times[best])
        print(
            f"{' '.join(case.split()[1::2]):28} auto takes {slowdowns[-1]:.2f} x the time"
            f" of {best:13} and is {times['ScaLAPACK'] / times['Toroid']:.2f} x ScaLAPACK's speed"
        )
    near_best_count = sum(slowdown <= 1.1 for slowdown in slowdowns)
    print(
        f"{near_best_count} of {len(slowdowns)} within 10% of the best;"
        f" the worst takes {max(slowdowns):.2f} x"
    )


if __name__ == "__main__":
    main()
