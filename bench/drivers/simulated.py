#!/usr/bin/python3
"""Check the simulator against emulated tori (as root), or plot scaling on large simulated ones."""
import argparse
import json
import math
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.process import BUILD, run_json_command

METHODS = {"cannon": "#d55e00", "sd-cannon": "#0072b2", "summa": "#009e73"}
TORI = {
    2: ["4x4", "8x8", "16x16", "36x36", "64x64"],
    4: ["3x3x3x3", "4x4x4x4", "6x6x6x6", "8x8x8x8"],
    6: ["2x2x2x2x2x2", "3x3x3x3x3x3", "4x4x4x4x4x4"],
}
MACHINE = "--link-gbytes 0.02 --latency-us 5 --rank-gflops 60"
# The two cores' total rate, divided among the ranks. They also run the emulated network.
HOST_GFLOPS = 120


def count_ranks(torus: str) -> int:
    return math.prod(map(int, torus.split("x")))


def validate_simulator() -> None:
    print("| Torus, Mbit/s | Operation | Method | Emulated, s | Simulated, s | Error |")
    for torus, mbit, extent in [
        ("3x3", 50, 2304),
        ("4x4", 25, 2048),
        ("3x3x3x3", 5, 1152),
        ("3x3x3x3", 2, 1728),
    ]:
        transpose_methods = ["direct", "alltoall", "mesh", *["hypercube"] * (torus == "4x4")]
        gflops = HOST_GFLOPS / count_ranks(torus)
        gemm_methods = [*METHODS, "stationary-a"]
        for operation, method in [
            *(("gemm", m) for m in gemm_methods),
            *(("transpose", m) for m in transpose_methods),
        ]:
            arguments = f"{operation} --size {extent} --torus {torus} --method {method}"
            emulated = run_json_command(
                f"{BUILD.parent}/bench/drivers/torus_net.py --ties-up {torus} {mbit}"
                f" {BUILD}/toroid bench {arguments}"
            )["seconds"]
            machine = f"--link-gbytes {mbit / 8000} --rank-gflops {gflops}"
            command = f"{BUILD}/toroid-simulate {arguments} {machine}"
            simulated = run_json_command(command)["seconds"]
            print(
                f"| {torus}, {mbit} | {operation} {extent} | {method} | {emulated:.3g}"
                f" | {simulated:.3g} | {simulated / emulated - 1:+.0%} |",
                flush=True,
            )


def select_tori(scaling: str, tori: list[str]) -> list[str]:
    return [torus for torus in tori if scaling == "strong" or count_ranks(torus) <= 1296]


def get_matrix_extent(scaling: str, torus: str) -> int:
    """Weak scaling keeps each rank's local matrix at 512x512."""
    return 18432 if scaling == "strong" else 512 * math.isqrt(count_ranks(torus))


def simulate_case(case: tuple[str, str, str]) -> Any:
    scaling, torus, method = case
    start = time.monotonic()
    extent = get_matrix_extent(scaling, torus)
    arguments = f"gemm --size {extent} --torus {torus} --method {method} {MACHINE}"
    result = run_json_command(f"{BUILD}/toroid-simulate {arguments}")
    print(*case, f"took {time.monotonic() - start:.0f} s:", json.dumps(result), flush=True)
    return result


def plot_scaling(pyplot: Any, results: dict[tuple[str, str, str], Any], path: str) -> None:
    figure, axes_grid = pyplot.subplots(
        2, 3, figsize=(11, 6.2), sharex=True, sharey="row", layout="tight"
    )
    for row, scaling in zip(axes_grid, ["strong", "weak"]):
        for axes, dimensions in zip(row, TORI):
            tori = select_tori(scaling, TORI[dimensions])
            ranks = [count_ranks(torus) for torus in tori]
            for method, color in METHODS.items():
                seconds = [results[scaling, torus, method]["seconds"] for torus in tori]
                axes.loglog(ranks, seconds, "o-", color=color, label=method)
            compute_seconds = [
                2 * get_matrix_extent(scaling, torus) ** 3 / count_ranks(torus) / 60e9
                for torus in tori
            ]
            axes.loglog(ranks, compute_seconds, ":", color="grey", label="arithmetic alone")
            axes.set_title(
                f"{scaling.title()} scaling, {dimensions} dimensions (simulated)", size=10
            )
            axes.grid(alpha=0.3)
        row[0].set_ylabel("seconds")
    for axes in axes_grid[1]:
        axes.set_xlabel("ranks")
    axes_grid[0][2].legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", nargs="?", help="the image file to write; without one, validate")
    path = parser.parse_args().plot
    if path is None:
        validate_simulator()
        return
    # Imported here because validation does not need it.
    import matplotlib.pyplot as pyplot

    tori = [torus for group in TORI.values() for torus in group]
    cases = [
        (s, torus, method)
        for s in ("strong", "weak")
        for torus in select_tori(s, tori)
        for method in METHODS
    ]
    with ThreadPoolExecutor(2) as pool:
        plot_scaling(pyplot, dict(zip(cases, pool.map(simulate_case, cases))), path)


if __name__ == "__main__":
    main()
