#!/usr/bin/python3
"""Compare the planner's ranking of methods with the simulator's, on seeded random problems."""
import argparse
import random
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.process import BUILD, run_json_command

TORI = ["3x3", "4x4", "8x8", "12x12", "4x8", "2x2x2x2", "3x3x3x3", "4x4x2x2", "4x4x4", "5x5x5"]


def draw_problem(rng: random.Random) -> str:
    extents = [int(2 ** rng.uniform(9, 15.5)) for _ in range(3)]
    kind = rng.choice(["gemm", "gemm", "square", "transpose"])
    sizes = {
        "gemm": f"gemm --size {extents[0]}x{extents[1]}x{extents[2]} --trans-a {rng.choice('NNT')}",
        "square": f"gemm --size {extents[0]}",
        "transpose": f"transpose --size {extents[0]}x{extents[1]}",
    }
    return (
        f"{sizes[kind]} --torus {rng.choice(TORI)} --block {rng.choice([32, 64, 256])}"
        f" --link-gbytes {rng.choice([0.0125, 0.125, 1.25, 12.5])}"
        f" --latency-us {rng.choice([1, 5, 50])} --rank-gflops {rng.choice([60, 60, 1000])}"
    )


def compare_methods(arguments: str) -> tuple[float, list[float]]:
    """Returns the planned method's slowdown against the best, and each planned/simulated ratio."""
    ranking = run_json_command(f"{BUILD}/toroid plan {arguments}")["ranking"]
    planned = {
        candidate["method"]: candidate["seconds"] for candidate in ranking if "seconds" in candidate
    }
    simulated = {
        method: run_json_command(
            f"{BUILD}/toroid-simulate {arguments} --method {method} --messages 1e5"
        )["seconds"]
        for method in planned
    }
    slowdown = simulated[ranking[0]["method"]] / min(simulated.values())
    times = ", ".join(f"{name} {planned[name]:.2g}/{simulated[name]:.2g}" for name in planned)
    print(f"{slowdown:.2f} {arguments}: {times}", flush=True)
    return slowdown, [planned[name] / simulated[name] for name in planned]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    print("Loss, problem: each method's planned/simulated seconds")
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(compare_methods, [draw_problem(rng) for _ in range(options.count)]))
    slowdowns = [slowdown for slowdown, _ in results]
    ratios = [ratio for _, problem_ratios in results for ratio in problem_ratios]
    near_best_count = sum(slowdown <= 1.1 for slowdown in slowdowns)
    deciles = statistics.quantiles(ratios, n=10)
    print(
        f"The choice was within 10% of the best in {near_best_count} of {len(slowdowns)},"
        f" and at worst took {max(slowdowns):.2f} times as long. Eight in ten estimates"
        f" were from {deciles[0]:.2f} to {deciles[-1]:.2f} of the simulated time."
    )


if __name__ == "__main__":
    main()
