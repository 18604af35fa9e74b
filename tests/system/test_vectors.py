"""The commands that multiply vectors, and the GEMV model in toroid info."""

import json

import numpy as np
import pytest
from process import run_expecting_error, run_toroid
from test_files import random_array


@pytest.mark.parametrize(
    "trans, dtype, shape, options, ranks",
    [
        ("N", "f8", (-1,), "", 0),
        ("T", "f4", (-1, 1), "--block 1 --grid 3x1", 3),
        ("C", "c16", (1, -1), "--block 7", 4),
        ("C", "c8", (-1,), "--block 5 --torus 3x2", 6),
    ],
)
def test_matvec_agrees_with_numpy(
    trans: str, dtype: str, shape: tuple[int, ...], options: str, ranks: int
) -> None:
    a = random_array(90, 70, dtype)
    op = {"N": a, "T": a.T, "C": a.conj().T}[trans]
    x, y = random_array(op.shape[1], 1, dtype).ravel(), random_array(len(op), 1, dtype).ravel()
    for name, array in zip("axy", (a, x.reshape(shape), y)):
        np.save(f"{name}.npy", array)
    args = f"matvec a.npy x.npy --trans {trans} --alpha 2 --add y.npy -o y.npy --check {options}"
    assert "check passed" in run_toroid(args, ranks)
    actual, expected = np.load("y.npy"), 2 * op @ x + y
    assert actual.shape == (len(y), 1)[: len(shape)] and actual.dtype == dtype
    assert abs(actual.ravel() - expected).max() <= 90 * np.finfo(dtype).eps * abs(expected).max()


@pytest.mark.parametrize(
    "args, method, grid",
    [
        ("gemv --size 700x900 --trans C --precision z", "stationary-a", [2, 2]),
        ("normal --size 700x900 --precision s", "normal", [1, 4]),
        ("normal --size 700x900 --precision c --grid 2x2", "normal", [2, 2]),
    ],
)
def test_bench_matches_plan(args: str, method: str, grid: list[int]) -> None:
    plan, report = (
        json.loads(run_toroid(f"{command} {args} --json", 4)) for command in ("plan", "bench")
    )
    assert (plan["method"], report["method"], report["grid"]) == (method, method, grid)
    assert (report["m"], report["n"]) == (700, 900) and 0 < report["error"] < 1e-6
    assert report["workspace_bytes"] <= plan["workspace_bytes"]


def test_info_models_local_and_named_processors() -> None:
    local_model = json.loads(run_toroid("info --json", 0))["gemv"]
    assert (
        json.loads(run_toroid(f"info --json --processor {local_model['processor']}", 0))["gemv"]
        == local_model
    )
    zen3_model = json.loads(run_toroid("info --json --processor zen3,l2=2048 --precision s", 0))[
        "gemv"
    ]
    assert zen3_model["published"]["nc"] == 65536 and zen3_model["published"]["axpy"]["nb"] == 112
    assert " 4096        4  56    7  3       8   5  5" in run_toroid("info --processor broadwell")


def test_invalid_arguments_are_rejected() -> None:
    np.save("a.npy", np.ones((2, 3)))
    np.save("x.npy", np.ones(2))
    run_expecting_error("matvec a.npy x.npy -o y.npy", "a.npy is 2x3 but x.npy is 2x1")
    run_expecting_error("matvec a.npy a.npy -o y.npy", "a.npy is 2x3, not a vector")
    run_expecting_error(
        "info --processor z80", "'z80' is unknown; use one of generic, broadwell", 2, 0
    )
    run_expecting_error(
        "info --processor zen3,vector=48", "vector=48; it must be a power of two", 2, 0
    )
    run_expecting_error("bench normal --size 9 --beta 1", "--beta does not apply to normal", 2, 0)
