#!/usr/bin/python3
"""Times the Level-3 routines in every variant, as percentages of the limit.

Options that this driver does not know go to bench/compare, as in --offset 3 or --plain-arrays."""
import argparse
import itertools
import math
import random
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.level3_variants import LEVEL3_ROUTINES, get_precisions, list_variants, format_variant
from support.process import BUILD, PRELOAD_OPTION, build_mpirun_command, parse_compare_output

TORUS, TORUS_MBIT = "3x3", 50
DEFAULTS = {
    "routines": list(LEVEL3_ROUTINES),
    "sizes": ["1000", "1500", "4000"],
    "blocks": ["1", "64", "512"],
    "grids": ["1x2", "2x1"],
}
TORUS_DEFAULTS = {
    "routines": ["syrk", "syr2k", "symm", "trmm", "trsm"],
    "sizes": ["2304"],
    "blocks": ["48"],
    "grids": [TORUS],
}
VARIANT_OPTIONS = ("side", "uplo", "trans", "diag")


class Case(NamedTuple):
    routine: str
    precision: str
    size: str
    variant: str
    block: str
    grid: str

    def format_arguments(self) -> str:
        return (
            f"{self.routine} --precision {self.precision} --size {self.size} {self.variant}"
            f" --block {self.block} --grid {self.grid}"
        )


def list_routine_cases(routine: str, options: argparse.Namespace) -> list[Case]:
    precisions = get_precisions(routine)
    cases = []
    for precision in options.precisions or ("d" if "d" in precisions else "z"):
        variants = [
            format_variant(variant)
            for variant in list_variants(routine, precision)
            if all(getattr(options, name) in (None, value) for name, value in variant.items())
        ]
        if options.torus and not options.all_variants:
            variants = variants[:1]
        if precision in precisions:
            fields = itertools.product(options.sizes, variants, options.blocks, options.grids)
            cases += [Case(routine, precision, *values) for values in fields]
    return cases


def sample_cases(groups: list[list[Case]], count: int, seed: int) -> list[Case]:
    """Draws from the groups in turn, so that a routine's share ignores its number of variants."""
    rng = random.Random(seed)
    shuffled = [rng.sample(group, len(group)) for group in rng.sample(groups, len(groups))]
    drawn = [case for row in itertools.zip_longest(*shuffled) for case in row if case is not None]
    selected = set(drawn[:count])
    return [case for group in groups for case in group if case in selected]


def build_command(case: Case, options: argparse.Namespace, extra: list[str]) -> list[str]:
    program = f"{PRELOAD_OPTION} {BUILD}/bench/compare {case.format_arguments()}"
    program += f" --rounds {options.rounds}"
    if options.torus:
        launcher = Path(__file__).with_name("torus_net.py")
        command = f"timeout {options.timeout} {launcher} {TORUS} {TORUS_MBIT} {program}"
        return [*command.split(), "--torus", TORUS, *extra]
    ranks = math.prod(map(int, case.grid.split("x")))
    return build_mpirun_command(ranks, program, options.timeout) + extra


def time_case(case: Case, options: argparse.Namespace, extra: list[str]) -> dict[str, float]:
    """Prints the case's line and returns each library's percentage; empty if the run fails."""
    result = subprocess.run(
        build_command(case, options, extra),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    )
    if result.returncode != 0:
        print(f"Exit status {result.returncode}: {case.format_arguments()}", flush=True)
        return {}
    timings = parse_compare_output(result.stdout)
    del timings["limit"]
    toroid = timings["Toroid"]
    fields = [f"{name} {timing.percentage:5.1f}%" for name, timing in timings.items()]
    print(
        f"{'  '.join(fields)} | {toroid.seconds:7.3g} s,"
        f" {timings['ScaLAPACK'].time_ratio:5.2f} x ScaLAPACK's speed, {toroid.method:12}"
        f" | {case.format_arguments()}",
        flush=True,
    )
    return {name: timing.percentage for name, timing in timings.items()}


def print_summary(results: list[tuple[Case, dict[str, float]]]) -> None:
    groups = defaultdict(list)
    for case, percentages in results:
        if percentages:
            groups[f"{case.precision}{case.routine} {case.size}"].append(percentages)
    names = list(dict.fromkeys(name for _, percentages in results for name in percentages))
    print("\nLowest, median and highest percentage of the limit")
    print(f"{'':20}{'cases':>6}" + "".join(f"{name:>21}" for name in names))
    for label, group in groups.items():
        columns = [[row[name] for row in group if name in row] or [math.nan] for name in names]
        cells = [f"{min(x):9.1f}{statistics.median(x):6.1f}{max(x):6.1f}" for x in columns]
        print(f"{label:20}{len(group):6}{''.join(cells)}")


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for name, values in DEFAULTS.items():
        parser.add_argument(
            f"--{name}",
            nargs="+",
            choices=values if name == "routines" else None,
            help=f"default: {' '.join(values)}",
        )
    parser.add_argument(
        "--precisions", nargs="+", choices=list("sdcz"), help="default: d, or z if Hermitian"
    )
    for name, letters in zip(VARIANT_OPTIONS, ("LR", "LU", "NTC", "NU")):
        parser.add_argument(f"--{name}", choices=list(letters), help="only these variants")
    parser.add_argument("--sample", type=int, metavar="COUNT", help="time a random subset")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--timeout", type=int, default=900, help="seconds for each case")
    parser.add_argument("--list", action="store_true", help="print the cases without timing them")
    parser.add_argument(
        "--torus",
        action="store_true",
        help=f"run on an emulated {TORUS} torus at {TORUS_MBIT} Mbit/s, which needs root; default: "
        + ", ".join(f"{name} {' '.join(values)}" for name, values in TORUS_DEFAULTS.items()),
    )
    parser.add_argument(
        "--all-variants", action="store_true", help="with --torus, instead of only the first"
    )
    options, extra = parser.parse_known_args()
    for name, values in (TORUS_DEFAULTS if options.torus else DEFAULTS).items():
        setattr(options, name, getattr(options, name) or values)
    return options, extra


def main() -> int:
    options, extra = parse_options()
    groups = [list_routine_cases(routine, options) for routine in options.routines]
    count = sum(map(len, groups)) if options.sample is None else options.sample
    cases = sample_cases(groups, count, options.seed)
    if not cases:
        sys.exit("level3.py: the options select no case")
    if options.list:
        print("\n".join(case.format_arguments() for case in cases))
        return 0
    results = [(case, time_case(case, options, extra)) for case in cases]
    print_summary(results)
    return 0 if all(percentages for _, percentages in results) else 1


if __name__ == "__main__":
    sys.exit(main())
