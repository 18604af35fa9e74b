"""Every routine of the library's table, and every preset, through bench, plan and simulate."""

import ctypes
import json
import re
from functools import cache
from itertools import count, takewhile
from pathlib import Path

import pytest
from process import (
    BUILD,
    SOURCE_ROOT,
    assert_error_exit,
    assert_success,
    run_command,
    run_expecting_error,
    run_toroid,
)

PRESETS = ["transpose", "redistribute"]
LIBRARY = ctypes.CDLL(str(BUILD / ".libs/libtoroid.so"))
STRUCTURE_PROPERTY = 5  # TOROID_ROUTINE_STRUCTURE


def get_structure(routine: str, operand_index: int) -> str:
    get_property = LIBRARY.toroid_get_routine_property
    get_property.restype = ctypes.c_char_p
    return (get_property(routine.encode(), STRUCTURE_PROPERTY, operand_index) or b"").decode()


def get_variant(report: dict[str, object]) -> dict[str, object]:
    return {key: report[key] for key in ("side", "uplo", "trans", "diag") if key in report}


def list_routines() -> list[str]:
    get_name = LIBRARY.toroid_get_routine_name
    get_name.restype = ctypes.c_char_p
    return [name.decode() for name in takewhile(bool, map(get_name, count()))]


@cache
def get_help(command: str) -> str:
    program, *arguments = command.split()
    return assert_success(run_command(BUILD / program, *arguments, "--help"))


def is_applicable(name: str, option: str) -> bool:
    """If the help has no list, the missing --size is reported only if `option` is accepted."""
    listed = re.search(rf"{option.split()[0]} applies to (.*)\.", get_help("toroid bench"))
    if listed:
        return name in listed[1].split(", ")
    return "needs --size" in run_command(BUILD / "toroid", "bench", name, *option.split()).stderr


@pytest.mark.parametrize("name", list_routines() + PRESETS)
def test_operation_works_in_every_command(name: str) -> None:
    row = re.search(rf"(?m)^  {name} +([MNKx]+) +(.*)$", get_help("toroid bench"))
    assert row and row[0] in get_help("toroid plan")
    size = "x".join(["131", "70", "95"][: len(row[1].split("x"))])
    method = row[2].split(", ")[0]
    has_symmetric_output, has_hermitian_output = (
        get_structure(name, 2) == structure for structure in ("symmetric", "hermitian")
    )
    variants = ["--trans T" if has_symmetric_output else "--trans C", "--trans-a C", "--trans-b T"]
    variants += ["--conjugate", "--side right", "--uplo upper", "--diag unit"]
    scalars = ["--alpha 2-1i", "--beta 0.5+3i", "--shift 2i"]
    scalars = ["--alpha 2", "--beta 0.5"] if has_hermitian_output else scalars
    shared = f"{name} --size {size} --block 9 --grid 2x2 --precision z --method {method} --json "
    shared += " ".join(option for option in variants if is_applicable(name, option))
    extra = " ".join(option for option in scalars if is_applicable(name, option))
    report = json.loads(run_toroid(f"bench {shared} {extra}", ranks=4))
    plan = json.loads(run_toroid(f"plan {shared}", ranks=0))
    assert report["operation"] == name and report["error"] < 1e-15
    assert report["method"] == plan["method"] == method
    assert get_variant(report) == get_variant(plan)
    assert "check passed" in run_toroid(f"bench {name} --size 50", ranks=0)
    if (BUILD / "toroid-simulate").exists():
        assert row[0] in get_help("toroid-simulate")
        result = json.loads(assert_success(run_command(BUILD / "toroid-simulate", *shared.split())))
        assert result["method"] == method and result["seconds"] > 0
        assert get_variant(result) == get_variant(plan)


@pytest.mark.parametrize(
    "args, summary",
    [
        ("syrk --size 30x20 --trans T --uplo u", "dsyrk 30x20 (upper, trans T)"),
        ("her2k --size 20x30 --alpha 2-1i --beta 3", "zher2k 20x30 (lower, trans N)"),
        ("herk --size 30x0 --beta 1 --precision c", "cherk 30x0 (lower, trans N)"),
        ("symm --size 30 --same-array --side R", "dsymm 30x30 (right, lower)"),
        ("trmm --size 30x20 --trans T --diag N", "dtrmm 30x20 (left, lower, trans T, non-unit)"),
        ("trsm --size 900x3 --diag U --precision s", "strsm 900x3 (left, lower, trans N, unit)"),
        ("tradd --size 30x20 --trans T", "tradd 30x20 (d) (lower, trans T)"),
    ],
)
def test_summary_names_the_variant(args: str, summary: str) -> None:
    output = run_toroid(f"bench {args}", ranks=0)
    assert output.startswith(f"{summary} on a 1x1 grid") and "check passed" in output


def test_triangle_counts_as_half_of_the_flops() -> None:
    report = json.loads(run_toroid("bench trsm --size 30x20 --side right --json", ranks=0))
    assert (report["m"], report["n"], report["k"]) == (30, 20, 20)
    assert report["gflops"] * report["seconds"] * 1e9 == pytest.approx(30 * 20 * 20, rel=1e-3)
    expected = {"side": "right", "uplo": "lower", "trans": "N", "diag": "non-unit"}
    assert get_variant(report) == expected


def test_check_detects_a_wrong_variant_or_element() -> None:
    library = Path("faulty_run.so").resolve()
    source = SOURCE_ROOT / "tests/support/shims/faulty_run.c"
    options = ["-std=gnu23", "-D_GNU_SOURCE", "-shared", "-fPIC", f"-I{SOURCE_ROOT}/include"]
    options += [f"-L{BUILD}/.libs", f"-Wl,-rpath,{BUILD}/.libs", "-ltoroid"]
    assert_success(run_command("mpicc", source, "-o", library, *options))
    for args, fault, message in [
        ("symm", "right", "the error is"),
        ("hemm", "upper", "the error is"),
        ("trsm", "unit", "the error is"),
        ("trmm --trans C", "transpose", "the error is"),
        ("trsm --side right", "below-diagonal", "the error is"),
        ("tradd", "below-diagonal", "the result is not an exact copy"),
        ("syrk --uplo upper", "below-diagonal", "C was modified outside the triangle"),
        ("herk", "imaginary-diagonal", "the diagonal of the Hermitian C is not real"),
    ]:
        command = [BUILD / "toroid", *f"bench {args} --size 20 --precision z".split()]
        result = run_command(*command, environment={"LD_PRELOAD": str(library), "FAULT": fault})
        assert_error_exit(result, f"the check failed: {message}")


@pytest.mark.parametrize("args", ["add --trans T", "scale --beta 2"])
def test_size_is_the_stored_shape_of_the_first_matrix(args: str) -> None:
    report = json.loads(run_toroid(f"bench {args} --size 30x20 --json", ranks=0))
    assert (report["m"], report["n"]) == (30, 20) and "gbytes" in report and "k" not in report


@pytest.mark.parametrize(
    "args, message",
    [
        ("scale --alpha 2", "--alpha does not apply to scale"),
        ("scale --trans T", "--trans does not apply to scale"),
        ("scale --to-block 2", "--to-block does not apply to scale"),
        ("add --same-array", "--same-array does not apply to add"),
        ("gemv --trans-b T", "--trans-b does not apply to gemv"),
        ("gemm --uplo lower", "--uplo does not apply to gemm"),
        ("syrk --side left", "--side does not apply to syrk"),
        ("symm --diag unit", "--diag does not apply to symm"),
        ("hemm --trans C", "--trans does not apply to hemm"),
        ("syr2k --trans-b T", "--trans-b does not apply to syr2k"),
        ("trsm --beta 1", "--beta does not apply to trsm"),
        ("trsm --uplo G", "--uplo 'G' is not valid; expected lower|upper"),
        ("redistribute --trans T", "--trans does not apply to redistribute"),
        ("redistribute --method mesh", "use one of auto, direct, alltoall (see"),
        ("gemm --method scale", "--method scale does not apply to gemm"),
        ("invert", "use one of " + ", ".join(list_routines() + PRESETS)),
        ("gemm --json=1", "--json=1 takes no value"),
        ("gemm --block=2 -xy", "-x is not an option"),
        ("gemm --tra T", "--tra is not an option, or is an ambiguous abbreviation"),
    ],
)
def test_usage_error(args: str, message: str) -> None:
    run_expecting_error(f"bench {args} --size 9", message, status=2, ranks=0)


def test_size_of_a_rank_update_has_two_extents() -> None:
    run_expecting_error("plan syrk --size 2x3x4", "needs --size NxK, not 2x3x4", status=2, ranks=0)


def test_help_lists_the_operations_of_each_variant_option() -> None:
    assert re.search(r"--diag applies to tr[ms]m, tr[ms]m\.", get_help("toroid plan"))


def test_same_array_of_another_shape_is_rejected() -> None:
    run_expecting_error("bench gemm --size 2x2x9000 --same-array", "op(B) is 2x9000", ranks=0)
