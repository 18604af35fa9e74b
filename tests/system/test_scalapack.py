"""The drop-in under ScaLAPACK's own testers, and under C and Fortran programs."""

import random
import re
from pathlib import Path

import pytest
from process import (
    BUILD,
    Result,
    SANITIZED_BUILD,
    SOURCE_ROOT,
    assert_success,
    get_drop_in_path,
    make_starpu_environment,
    run_command,
)

TESTERS = next(Path("/usr/lib").glob("*/scalapack/openmpi-tests"))
CALLER = BUILD / "tests/mpi/scalapack/caller"


def run_preloaded(
    *command: object, ranks: int, mode: str = "always", build: Path = BUILD, log: str = "1"
) -> Result:
    environment = {"TOROID_SCALAPACK": mode, "TOROID_LOG": log}
    library = str(get_drop_in_path(build))
    if build == SANITIZED_BUILD:
        library = (
            assert_success(run_command("cc", "-print-file-name=libasan.so")).strip() + ":" + library
        )
    return run_command(
        "-x", f"LD_PRELOAD={library}", *command, ranks=ranks, environment=environment
    )


def parse_log(result: Result, routine: str = "gemm") -> list[str]:
    """Returns, for each call, "served" or the fallback reason."""
    assert_success(result)
    lines = re.findall(rf"^toroid: (served|passed) p.{routine} .*?: (.*)$", result.stderr, re.M)
    return [status if status == "served" else reason for status, reason in lines]


def get_level3_routines(precision: str) -> list[str]:
    hermitian = ["hemm", "herk", "her2k"] if precision in "cz" else []
    return ["gemm", "symm", "syrk", "syr2k", "trmm", "trsm", "geadd", "tradd", *hermitian]


def assert_pblas_tester_passes(precision: str, text: str, calls: int, ranks: int) -> None:
    Path(f"P{precision.upper()}BLAS3TST.dat").write_text(text)
    result = run_preloaded(TESTERS / f"PBLAS/{precision}pb3tst", ranks=ranks)
    for routine in get_level3_routines(precision):
        log = parse_log(result, routine)
        assert set(log) == {"served", "an argument is invalid"}, routine
        row = re.search(rf"P{precision}{routine} +{calls} +".upper() + r"(\d+) +0 ", result.stdout)
        assert row, result.stdout[-1500:]
        passed, served = int(row[1]), log.count("served")
        # The tester skips the transposition that a complex rank-k update does not accept.
        assert passed == calls or (precision in "cz" and routine.endswith("k")), routine
        # It also calls p?trmm to check p?trsm.
        assert served == passed or (routine == "trmm" and served > passed), routine
    assert "Error-exit tests completed" in result.stdout
    assert not re.search(
        r"FAILED  *\*|\*\*\*.*(ERROR|instead)|ERROR code", result.stdout + result.stderr
    )


@pytest.mark.parametrize("precision", "sdcz")
def test_pblas_tester_on_shipped_input(precision: str) -> None:
    text = (TESTERS / f"PBLAS/P{precision.upper()}BLAS3TST.dat").read_text()
    assert_pblas_tester_passes(precision, text, 16, ranks=4)


def make_level3_problem(rng: random.Random, min_grid_extent: int) -> list[object]:
    """Returns one column of the tester's input."""
    extents = [rng.choice([0, 1, 2, *[rng.randint(3, 45)] * 12]) for _ in range(3)]
    # DIAG, SIDE, TRANSA, TRANSB and UPLO.
    options = [rng.choice(letters + letters.lower()) for letters in "NU LR NTC NTC LU".split()]
    column: list[object] = [*(f"'{option}'" for option in options), *extents]
    for _ in "ABC":
        offset = [rng.randint(1, 9) for _ in range(2)]
        # All routines share the descriptors, and their operands have different shapes.
        column += [start + max(extents) + rng.randint(0, 3) for start in offset]
        column += [rng.randint(1, 11) for _ in range(4)]
        column += [rng.randrange(min_grid_extent) for _ in range(2)]
        column += offset
    return column


@pytest.mark.parametrize("precision", "sdcz")
@pytest.mark.parametrize(
    "grids, alpha, beta",
    [([(1, 1), (1, 3), (4, 1)], 1.5, 0), ([(2, 2), (2, 3), (3, 2)], -1, 0.5), ([(3, 3)], 0, 2)],
    ids=["lines", "rectangles", "square"],
)
def test_pblas_tester_on_random_input(
    precision: str, grids: list[tuple[int, int]], alpha: float, beta: float
) -> None:
    rng = random.Random(f"{precision}{grids}")
    problems = [make_level3_problem(rng, min(min(grid) for grid in grids)) for _ in range(10)]
    scalars = [x if precision in "sd" else f"({x}, {x / 2})" for x in (alpha, beta)]
    rows = ["'Random'", "'input'", "'unused'", 6, "F", "T", 0, 3, 16.0, 10, len(grids)]
    rows += [" ".join(map(str, extents)) for extents in zip(*grids)] + [*scalars, len(problems)]
    rows += [" ".join(map(str, row)) for row in zip(*problems)]
    rows += [f"P{precision}{routine:5} T".upper() for routine in get_level3_routines(precision)]
    text = "".join(f"{row}\n" for row in rows)
    assert_pblas_tester_passes(precision, text, 10 * len(grids), max(p * q for p, q in grids))


def make_gemv_problem(rng: random.Random) -> list[object]:
    m, n = (rng.choice([0, 1, *[rng.randint(2, 45)] * 8]) for _ in range(2))
    column: list[object] = ["'L'", f"'{rng.choice('NTC')}'", "'N'", m, n]
    for operand in range(3):
        rows, columns = (rng.randint(55, 60) for _ in range(2))
        column += [rows, columns, *(rng.randint(1, 11) for _ in range(4)), 0, 0]
        column += [rng.randint(1, 9) for _ in range(2)] + [rng.choice([1, rows])] * (operand > 0)
    return column


@pytest.mark.parametrize("precision", "sdcz")
@pytest.mark.parametrize("shipped", [True, False], ids=["shipped", "random"])
def test_pblas_level2_tester(precision: str, shipped: bool) -> None:
    name = f"P{precision.upper()}BLAS2TST.dat"
    lines = (TESTERS / "PBLAS" / name).read_text().splitlines()
    if not shipped:
        rng = random.Random(precision)
        problems = [make_gemv_problem(rng) for _ in range(16)]
        table = [" ".join(map(str, row)) for row in zip(*problems)]
        lines[15:] = ["16", *table, f"P{precision.upper()}GEMV  T"]
    Path(name).write_text("\n".join(lines) + "\n")
    result = run_preloaded(TESTERS / f"PBLAS/{precision}pb2tst", ranks=4)
    calls = 16 if shipped else 64
    log = parse_log(result, "gemv")
    assert log.count("served") == calls and set(log) == {"served", "an argument is invalid"}
    assert re.search(f"P{precision}GEMV +{calls} +{calls} +0 +0\n".upper(), result.stdout)
    assert not re.search(r"FAILED  *\*|\*\*\*.*(ERROR|instead)", result.stdout + result.stderr)


def test_gemv_with_no_columns_leaves_y_unchanged() -> None:
    assert parse_log(run_preloaded(CALLER, "empty-gemv", "exit-0", ranks=2), "gemv") == ["served"]


@pytest.mark.parametrize("precision", "sdcz")
@pytest.mark.parametrize(
    "tester, routines",
    [("lu", "gemm trsm"), ("llt", "(?:sy|he)rk trsm"), ("inv", "gemm trmm trsm"), ("qr", "")],
    ids=["lu", "llt", "inv", "qr"],
)
def test_factorization_tester(precision: str, tester: str, routines: str) -> None:
    text = (TESTERS / f"{tester.upper()}.dat").read_text()
    # ScaLAPACK's condition estimator can deadlock by itself, with or without the drop-in.
    Path(f"{tester.upper()}.dat").write_text(re.sub(r"(?m)^T(?=.*Cond\. Est)", "F", text))
    result = run_preloaded(TESTERS / f"x{precision}{tester}", ranks=4)
    assert set(parse_log(result, r"\w+")) <= {"served"}
    for routine in routines.split():
        assert parse_log(result, routine), routine
    assert re.search(r" [1-9]\d+ tests completed and passed", result.stdout)
    assert " 0 tests completed and failed" in result.stdout


@pytest.mark.parametrize(
    "args",
    [
        "multiply exit-0",
        "multiply gridexit exit-0",
        "init multiply exit-1 finalize",
        "init multiply finalize",
        "init-multiple multiply gridexit finalize",
        "init multiply exit-1 multiply gridexit multiply exit-0",
        "init is-multiple finalize",
    ],
)
def test_init_and_finalize_sequences(args: str) -> None:
    result = run_preloaded(CALLER, *args.split(), ranks=2)
    assert parse_log(result) == ["served"] * args.count("multiply")


@pytest.mark.parametrize("build", [BUILD, SANITIZED_BUILD], ids=["plain", "sanitized"])
def test_coexisting_grids(build: Path) -> None:
    result = run_preloaded(CALLER, "init", "many-grids", "exit-0", ranks=6, build=build)
    assert parse_log(result) == ["served"] * 12


@pytest.mark.parametrize("mode, small", [("always", "served"), ("", "it is small")])
@pytest.mark.parametrize("ranks", [4, 6])
def test_transposes(mode: str, small: str, ranks: int) -> None:
    result = run_preloaded(CALLER, "transposes", "exit-0", ranks=ranks, mode=mode)
    assert parse_log(result, "tran[uc]?") == [small] * 6 + ["served"]


@pytest.mark.parametrize("build", [BUILD, SANITIZED_BUILD], ids=["plain", "sanitized"])
def test_copies_between_grids(build: Path) -> None:
    torus = ["-x", "TOROID_TORUS=2x3"]
    result = run_preloaded(*torus, CALLER, "copies", "exit-0", ranks=6, build=build)
    *served, overlapping = sorted(parse_log(result, "gemr2d"), reverse=True)
    assert served == ["served"] * 27 and overlapping.startswith("A overlaps C")


def test_copies_agree_with_scalapack() -> None:
    result = run_preloaded(CALLER, "copies", "exit-0", ranks=6, mode="")
    assert parse_log(result, "gemr2d") == ["it is small"] * 28


def test_recreating_grids_does_not_leak_memory() -> None:
    assert parse_log(run_preloaded(CALLER, "reused-grids", "exit-0", ranks=2)) == ["served"] * 5000


@pytest.mark.parametrize(
    "mode, log",
    [
        ("", ["it is small", "it is small", "served", "it is small", "served"]),
        ("always", ["served", "a descriptor is replicated", *["served"] * 3]),
        ("never", ["TOROID_SCALAPACK is never"] * 5),
    ],
)
def test_dispatch_by_mode(mode: str, log: list[str]) -> None:
    assert parse_log(run_preloaded(CALLER, "sizes", "idle", "exit-0", ranks=2, mode=mode)) == log


@pytest.mark.parametrize("line", ["potri 1280 1280 1280 NN 32 1", "gemm 32 32 32 NN 32 1"])
def test_small_calls_are_forwarded(line: str) -> None:
    command = ["sh", "-c", f'echo {line} | "$0"', BUILD / "bench/host"]
    assert set(parse_log(run_preloaded(*command, ranks=2, mode=""), r"\w+")) == {"it is small"}


def test_level3_dispatch_by_size() -> None:
    result = run_preloaded(CALLER, "level3-sizes", "exit-0", ranks=2, mode="")
    # Large, small, of one block, thin, and thin with small blocks.
    assert parse_log(result, "syrk") == ["served", *["it is small"] * 3, "served"]
    for routine in ("trmm", "trsm"):
        assert parse_log(result, routine) == ["served", "it is small", "it is small"]
    assert "toroid: served pdtrsm LLNU 600x600 on a 1x2 grid by " in result.stderr


@pytest.mark.parametrize("build", [BUILD, SANITIZED_BUILD], ids=["plain", "sanitized"])
def test_level3_operands_in_one_array(build: Path) -> None:
    result = run_preloaded(CALLER, "level3-aliasing", "exit-0", ranks=4, build=build)
    *served, overlapping = parse_log(result, r"\w+")
    assert served == ["served"] * 6 and overlapping.startswith("A overlaps B")


def test_complex_syrk_with_conjugation_keeps_the_scalapack_message() -> None:
    result = run_preloaded(CALLER, "conjugated-syrk", "exit-0", ranks=1)
    assert result.returncode != 0 and "Illegal TRANS = C" in result.stderr


def parse_summary(result: Result) -> dict[str, list[str]]:
    """Returns the calls, seconds and Gflop/s, served and then passed, by routine."""
    assert_success(result)
    lines = [line.split() for line in result.stderr.splitlines()]
    header = "toroid: routine served seconds Gflop/s passed seconds Gflop/s".split()
    assert lines.count(header) == 1 and lines.index(header) <= 2
    return {name: columns for _, name, *columns in lines[lines.index(header) + 1 :]}


def test_summary_has_calls_seconds_and_rates() -> None:
    command = [CALLER, "level3-sizes", "exit-0"]
    rows = parse_summary(run_preloaded(*command, ranks=2, mode="", log="summary"))
    counts = {name: (int(row[0]), int(row[3])) for name, row in rows.items()}
    assert counts == {"pdsyrk": (2, 3), "pdtrmm": (1, 2), "pdtrsm": (1, 2), "total": (4, 7)}
    *seconds, total = (float(row[1]) + float(row[4]) for row in rows.values())
    assert sum(seconds) == pytest.approx(total, abs=0.005)
    assert seconds == pytest.approx(sorted(seconds, reverse=True), abs=0.003)
    for column, flops in [(1, 600**3), (4, 600**2 * 1100)]:
        time, rate = map(float, rows["pdtrsm"][column : column + 2])
        assert (time - 0.0005) * (rate - 0.05) <= flops / 1e9 <= (time + 0.0005) * (rate + 0.05)


@pytest.mark.parametrize(
    "args, mode, reason",
    [
        ("multiply exit-0", "never", "TOROID_SCALAPACK is never"),
        ("pmpi-init multiply finalize", "always", "MPI was started before Toroid was loaded"),
    ],
)
def test_summary_without_toroid(args: str, mode: str, reason: str) -> None:
    result = run_preloaded(CALLER, *args.split(), ranks=2, mode=mode, log="summary")
    rows = parse_summary(result)
    assert list(rows) == ["pdgemm", "total"] and rows["pdgemm"][:4] == ["0", "0.000", "-", "1"]
    assert f"toroid: all were passed: {reason}" in result.stderr


def test_summary_of_copies_has_no_rate() -> None:
    rows = parse_summary(run_preloaded(CALLER, "copies", "exit-0", ranks=6, log="summary"))
    assert int(rows["pdgemr2d"][0]) > 0 and rows["pdgemr2d"][2] == "-"


NESTING_LIBRARY = """
#include <dlfcn.h>
#include "frontends/scalapack/blacs.h"
void pdgemm_(GEMM_PARAMETERS)
{
    pdgeadd_("N", m, n, &(double){0}, c, ic, jc, descriptor_c, &(double){1}, c, ic, jc,
             descriptor_c);
    ((pblas_gemm *)dlsym(RTLD_NEXT, "pdgemm_"))(GEMM_ARGUMENTS);
}
"""


def test_summary_counts_nested_calls_once() -> None:
    Path("nesting.c").write_text(NESTING_LIBRARY)
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{SOURCE_ROOT}"]
    assert_success(run_command("mpicc", *flags, "nesting.c", "-o", "nesting.so"))
    preload = f"LD_PRELOAD={get_drop_in_path()} {Path.cwd()}/nesting.so"
    command = ["env", preload, CALLER, "multiply", "exit-0"]
    assert parse_log(run_preloaded(*command, ranks=1, mode=""), "geadd") == ["it is small"]
    rows = parse_summary(run_preloaded(*command, ranks=1, mode="", log="summary"))
    assert {name: row[3] for name, row in rows.items()} == {"pdgemm": "1", "total": "1"}


@pytest.mark.parametrize("torus", ["2x3x2", "2x2x3", "12", "5x5"])
def test_torus_and_method_from_the_environment(torus: str) -> None:
    exports = ["-x", f"TOROID_TORUS={torus}", "-x", "TOROID_METHOD=cannon"]
    result = run_preloaded(*exports, CALLER, "two-rows", "exit-0", ranks=12)
    assert parse_log(result) == ["served"] * 2 and result.stderr.count(" by cannon") == 2


def test_aliased_inputs_are_detected() -> None:
    result = run_preloaded("-x", "TOROID_METHOD=symmetric", CALLER, "two-rows", "exit-0", ranks=4)
    reason, status = parse_log(result)
    assert "the same matrix" in reason and status == "served"


def test_calls_are_forwarded_after_pmpi_init() -> None:
    (reason,) = parse_log(run_preloaded(CALLER, "pmpi-init", "multiply", "finalize", ranks=2))
    assert "behind its back" in reason


def test_program_may_start_starpu_mpi_itself() -> None:
    command = [BUILD / "tests/mpi/cases", "application_graph_includes_toroid_calls"]
    result = run_command(
        "-x",
        f"LD_PRELOAD={get_drop_in_path()}",
        *command,
        ranks=2,
        environment=make_starpu_environment(),
    )
    assert assert_success(result) == "passed\n"


def test_error_on_one_rank_keeps_the_scalapack_message() -> None:
    reference = run_command(CALLER, "short-array", "exit-0", ranks=2)
    preloaded = run_preloaded(CALLER, "short-array", "exit-0", ranks=2)
    assert reference.returncode == preloaded.returncode != 0
    for result in (reference, preloaded):
        assert "DESCA[LLD_] = 9, it must be at least 10" in result.stderr


@pytest.mark.parametrize(
    "binding, start",
    [
        ("mpi", "call mpi_init(error)"),
        ("mpi", "call mpi_init_thread(MPI_THREAD_FUNNELED, provided, error)"),
        ("mpi_f08", "call mpi_init()"),
        ("mpi_f08", "call mpi_init_thread(MPI_THREAD_SINGLE, provided)"),
    ],
)
def test_fortran_by_link_order(binding: str, start: str) -> None:
    source = [
        f"-DBINDING={binding}",
        f"-DSTART={start}",
        SOURCE_ROOT / "tests/mpi/scalapack/caller.F90",
    ]
    link_flags = [f"-L{BUILD}/.libs", f"-Wl,-rpath,{BUILD}/.libs"]
    assert_success(
        run_command(
            "mpifort",
            *source,
            *link_flags,
            "-Wl,--no-as-needed",
            "-ltoroid-scalapack",
            "-lscalapack-openmpi",
        )
    )
    environment = {"TOROID_SCALAPACK": "always", "TOROID_LOG": "1"}
    assert parse_log(run_command("./a.out", ranks=2, environment=environment)) == ["served"]


@pytest.mark.parametrize("operation", ["gemm", "transpose", "redistribute", "gemv", "normal"])
def test_program_may_also_call_toroid_directly(operation: str) -> None:
    options = "--size 100 --block 7 --to-block 9 --tasks --rounds 1".split()
    result = run_preloaded(BUILD / "bench/compare", operation, *options, ranks=2)
    assert set(parse_log(result, r"\w+")) == {"served"} and "preloaded" in result.stdout
