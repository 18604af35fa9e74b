"""Starts the built programs for the benchmarks, always with a timeout."""
import json
import random
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

BUILD = Path(__file__).resolve().parents[2] / "build"
PRELOAD_OPTION = f"-x LD_PRELOAD={BUILD}/.libs/libtoroid-scalapack.so"


def build_mpirun_command(ranks: int, arguments: str, timeout: int = 600) -> list[str]:
    return f"timeout {timeout} mpirun -n {ranks} {arguments}".split()


def run_json_command(command: str) -> Any:
    """Runs `command` with --json and returns the parsed output."""
    result = subprocess.run(
        f"timeout 1200 {command} --json".split(), capture_output=True, text=True
    )
    if result.returncode != 0:
        raise SystemExit(f"{command} failed: {result.stderr}")
    return json.loads(result.stdout)


class Timing(NamedTuple):
    method: str  # empty unless the variant is "Toroid" or "tasks"
    seconds: float
    percentage: float  # of the limit
    time_ratio: float  # over Toroid's time


def parse_compare_output(text: str) -> dict[str, Timing]:
    pattern = r"^  ([\w-]+)(?::(\S+))?\S* +(\S+) s +(\S+)% of the limit +(\S+) x"
    return {
        name: Timing(method, float(seconds), float(percentage), float(ratio))
        for name, method, seconds, percentage, ratio in re.findall(pattern, text, re.M)
    }


def run_compare(
    arguments: str, ranks: int, preload: str = "", timeout: int = 600
) -> dict[str, float]:
    """Returns the median seconds of each variant in bench/compare."""
    command = build_mpirun_command(
        ranks, f"{preload} {BUILD}/bench/compare {arguments} --rounds 5", timeout
    )
    text = subprocess.check_output(command, text=True)
    return {name: timing.seconds for name, timing in parse_compare_output(text).items()}


def draw_grid_rows(rng: random.Random, ranks: int) -> int:
    return rng.choice([rows for rows in range(1, ranks + 1) if ranks % rows == 0])
