#!/usr/bin/python3
"""Times every operation through every interface on seeded random problems, worst first."""
import argparse
import random
import subprocess
import sys
from pathlib import Path

import files
import size_scaling

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.level3_variants import LEVEL3_ROUTINES, get_precisions, list_variants, format_variant
from support.process import PRELOAD_OPTION, run_compare, draw_grid_rows

TIMEOUT_STATUS = 124
BLOCKS = [1, 8, 37, 64, 64, 128, 500]
PRODUCTS = {"gemm", *LEVEL3_ROUTINES} - {"tradd"}
INTERFACES = {"Toroid": "blocking", "tasks": "asynchronous", "preloaded": "drop-in"}


def draw_problem(rng: random.Random, ranks: int) -> str:
    kind = rng.choice(["gemm"] * 4 + ["transpose", "redistribute", "gemv", "normal"])
    while True:
        m, n, k = (round(2 ** rng.uniform(2, 16)) for _ in range(3))
        if kind != "gemm" and 1e4 < m * n < 4e7:
            size = f"{m}x{n}"
            break
        if kind == "gemm" and 1e6 < m * n * k < 1e10 and max(m * n, m * k, n * k) < 3e7:
            size = f"{m}x{n}x{k}"
            break
    rows = draw_grid_rows(rng, ranks)
    extra = {
        "gemm": f" --trans {rng.choice('NNTC')}{rng.choice('NNTC')}",
        "gemv": f" --trans {rng.choice('NTC')}N",
        "redistribute": f" --to-block {rng.choice(BLOCKS)}",
    }
    return (
        f"{kind} --size {size} --precision {rng.choice('sdcz')} --block {rng.choice(BLOCKS)}"
        f" --grid {rows}x{ranks // rows}{extra.get(kind, '')}"
    )


def draw_extreme_problem(rng: random.Random, ranks: int) -> str:
    """One long dimension, and block sizes from 1 to a rank's whole local extent."""
    kind = rng.choice(["redistribute"] * 3 + ["transpose", "gemm"] * 2 + ["gemv", "normal"])
    length = round(2 ** rng.uniform(17, 21))
    sizes = [rng.choice([1, 1, 2, 3, 8]) for _ in range(3 if kind == "gemm" else 2)]
    sizes[rng.randrange(len(sizes))] = length
    blocks = [1, 1, 2, 3, 7, 64, 1000, length // 7, -(-length // ranks), -(-length // ranks)]
    rows = draw_grid_rows(rng, ranks)
    extra = {"gemm": f" --trans {rng.choice('NT')}{rng.choice('NT')}"}
    extra["gemv"] = f" --trans {rng.choice('NT')}N"
    if kind in ("gemm", "gemv", "normal"):
        extra[kind] = f"{extra.get(kind, '')} --b-block {rng.choice(blocks)}"
    elif kind == "redistribute":
        to_rows = draw_grid_rows(rng, ranks)
        extra[kind] = f" --to-grid {to_rows}x{ranks // to_rows}"
    return (
        f"{kind} --size {'x'.join(map(str, sizes))} --precision {rng.choice('sddz')}"
        f" --block {rng.choice(blocks)} --to-block {rng.choice(blocks)}"
        f" --grid {rows}x{ranks // rows}{extra.get(kind, '')}"
    )


def draw_level3_problem(rng: random.Random, ranks: int, routines: list[str]) -> str:
    routine = rng.choice(routines)
    precision = rng.choice(get_precisions(routine))
    variant = rng.choice(list_variants(routine, precision))
    while True:
        sizes = [round(2 ** rng.uniform(0, 16)) for _ in range(2)]
        # The order of the square operand, which tradd lacks.
        order = 1 if routine == "tradd" else sizes[variant.get("side") == "R"]
        element_count = sizes[0] * sizes[1]
        lowest = 1e4 if routine == "tradd" else 1e6
        if lowest < element_count * order < 1e10 and max(element_count, order**2) < 3e7:
            break
    offsets = rng.choice([[0], [rng.randrange(200)], [rng.randrange(200) for _ in range(3)]])
    rows = draw_grid_rows(rng, ranks)
    return (
        f"{routine} --size {sizes[0]}x{sizes[1]} --precision {precision} {format_variant(variant)}"
        f" --offset {'x'.join(map(str, offsets))} --block {rng.choice(BLOCKS)}"
        f" --grid {rows}x{ranks // rows}"
    )


def draw_level3_problems(seed: int, count: int, ranks: int, kind: str) -> list[str]:
    rng = random.Random(seed)
    routines = list(LEVEL3_ROUTINES) if kind == "level3" else [kind]
    return [draw_level3_problem(rng, ranks, routines) for _ in range(count)]


def draw_problems(seed: int, count: int, ranks: int, extreme: str) -> list[str]:
    """With `extreme` set to "some", every fourth problem is extreme."""
    rng = random.Random(seed)
    is_extreme = [extreme == "all" or (extreme == "some" and i % 4 == 3) for i in range(count)]
    return [(draw_extreme_problem if flag else draw_problem)(rng, ranks) for flag in is_extreme]


def time_problems(problems: list[str], ranks: int, timeout: int) -> dict[str, dict[str, float]]:
    """Reports and skips a run that fails: p?tran is quadratic in its blocks, and can crash."""
    results = {}
    for arguments in problems:
        try:
            results[arguments] = run_compare(
                f"{arguments} --plain-arrays --tasks", ranks, PRELOAD_OPTION, timeout
            )
        except subprocess.CalledProcessError as error:
            is_timeout = error.returncode == TIMEOUT_STATUS
            cause = f"Over {timeout} s" if is_timeout else f"Exit status {error.returncode}"
            print(f"{cause} for all libraries together: {arguments}", flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument(
        "--only-random", action="store_true", help="skip size_scaling.py and files.py"
    )
    parser.add_argument(
        "--extreme",
        choices=["none", "some", "all"],
        default="some",
        help="how many problems have extreme shapes and block pairs",
    )
    parser.add_argument(
        "--kind",
        choices=["basic", "level3", *LEVEL3_ROUTINES],
        default="basic",
        help="basic is gemm, transpose, redistribute, gemv and normal; level3 is the other routines"
        " listed, and implies --only-random",
    )
    parser.add_argument("--timeout", type=int, default=60, help="seconds for each problem")
    options = parser.parse_args()
    if options.kind == "basic":
        problems = draw_problems(options.seed, options.count, options.ranks, options.extreme)
    else:
        problems = draw_level3_problems(options.seed, options.count, options.ranks, options.kind)
    results = time_problems(problems, options.ranks, options.timeout)
    if not results:
        sys.exit("random_problems.py: no problem finished within --timeout")
    print("ScaLAPACK's ms; then for each interface, its speed over ScaLAPACK's and the limit's")
    for arguments, times in sorted(
        results.items(), key=lambda x: x[1]["ScaLAPACK"] / x[1]["Toroid"]
    ):
        ratios = [
            f"{times['ScaLAPACK'] / times[x]:5.2f} {times['limit'] / times[x]:4.0%}"
            for x in INTERFACES
        ]
        print(f"{1e3 * times['ScaLAPACK']:8.3g} | {' | '.join(ratios)} | {arguments}")
    large = {arguments: times for arguments, times in results.items() if times["ScaLAPACK"] > 0.01}
    product_results = [
        times for arguments, times in large.items() if arguments.split()[0] in PRODUCTS
    ]
    for key, name in INTERFACES.items():
        no_slower_count = sum(times[key] <= times["ScaLAPACK"] for times in large.values())
        near_bound_count = sum(times["limit"] >= 0.85 * times[key] for times in product_results)
        print(
            f"Over 10 ms, {name}: {no_slower_count} of {len(large)} no slower than ScaLAPACK,"
            f" and {near_bound_count} of {len(product_results)} products at 85% of the limit"
        )
        excess, arguments = max(
            (times[key] - times["ScaLAPACK"], x) for x, times in results.items()
        )
        print(f"Largest excess over ScaLAPACK, {name}: {1e3 * excess:+.1f} ms, for {arguments}")
    if options.kind == "basic" and not (options.only_random or options.extreme == "all"):
        # First, because a child's ru_maxrss starts from this process's, which files.py raises.
        size_scaling.main()
        files.main()


if __name__ == "__main__":
    main()
