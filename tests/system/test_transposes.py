"""The commands that transpose and redistribute."""

import json
from pathlib import Path

import numpy as np
import pytest
from process import SANITIZED_BUILD, run_expecting_error, run_toroid
from test_files import REAL, random_array


@pytest.mark.parametrize(
    "dtype, shape, options, ranks",
    [
        ("f8", (90, 51), "--block 7", 0),
        ("f4", (98, 1), "--method direct --block 5", 2),
        ("c8", (1, 3), "--method alltoall --block 1", 3),
        ("c16", (67, 67), "--method alltoall --block 8", 4),
        ("c16", (70, 33), "--method mesh --block 4", 9),
        ("c8", (64, 64), "--method hypercube --block 3", 4),
        ("f8", (0, 4), "", 2),
    ],
)
@pytest.mark.parametrize("conjugate", ["", "--conjugate"])
def test_transpose_is_bit_exact(
    dtype: str, shape: tuple[int, int], options: str, ranks: int, conjugate: str
) -> None:
    a = random_array(*shape, dtype)
    a.flat[:3] = [-0.0, np.inf, np.nan]
    np.save("a.npy", a)
    output = run_toroid(f"transpose a.npy -o b.npy --check {conjugate} {options}", ranks)
    assert output.startswith(f"transpose {shape[0]}x{shape[1]} ") and "(exact)" in output
    actual = np.load("b.npy")
    assert actual.shape == a.T.shape
    assert actual.tobytes() == (a.conj() if conjugate else a).T.tobytes()


def test_transpose_scales_and_adds_its_input_sanitized() -> None:
    Path("a.mtx").write_text(REAL + "2 2 2\n1 2 3\n2 2 1\n")
    run_toroid(
        "transpose a.mtx --alpha 2i --add a.mtx -o c.npy --check --block 1", build=SANITIZED_BUILD
    )
    assert np.array_equal(np.load("c.npy"), [[0j, 3 + 0j], [6j, 1 + 2j]])


@pytest.mark.parametrize(
    "args",
    [
        "transpose --size 301x170 --method mesh",
        "transpose --size 200 --in-place --conjugate --precision c --method hypercube",
        "transpose --size 301x170 --to-grid 1x4 --to-block 9 --method alltoall",
        "redistribute --size 301x170 --block 36 --to-block 128 --method direct",
    ],
)
def test_bench_matches_plan(args: str) -> None:
    plan, report = (
        json.loads(run_toroid(f"{command} {args} --json", 4)) for command in ("plan", "bench")
    )
    assert report["method"] == plan["method"] == args.split()[-1]
    assert report["error"] == 0 and report["seconds"] > 0 and report["m"] in (200, 301)
    assert report["workspace_bytes"] <= plan["workspace_bytes"]


def test_plan_reports_max_link_bytes() -> None:
    report = json.loads(run_toroid("plan transpose --size 4096 --torus 4x4 --json", ranks=0))
    link_blocks = {
        candidate["method"]: candidate["busiest_link_bytes"] >> 23
        for candidate in report["ranking"]
    }
    assert link_blocks == {"direct": 2, "alltoall": 2, "hypercube": 2, "mesh": 3}


def test_invalid_arguments_are_rejected() -> None:
    np.save("a.npy", np.ones((2, 3)))
    run_expecting_error(
        "transpose a.npy -o b.npy --method mesh", "needs a square grid; the nearest is 1x1"
    )
    run_expecting_error(
        "bench transpose --size 9 --method hypercube", "power of two; the nearest is 2x2", ranks=9
    )
    run_expecting_error(
        "transpose a.npy -o b.npy --add a.npy", "--add a.npy is 2x3 but the result is 3x2"
    )
    run_expecting_error(
        "bench redistribute --size 9 --to-grid 2x2", "--to-grid 2x2 does not fit 3 ranks"
    )
    run_expecting_error(
        "plan transpose --size 9999999 --grid 1x99999", "at most 16384 ranks", ranks=0
    )
    assert not Path("b.npy").exists()


@pytest.mark.parametrize("grid", ["1x4", "4x1"])
@pytest.mark.parametrize("shape", [(37, 53), (2, 41)])
def test_mtx_output_is_ordered_on_a_torus(grid: str, shape: tuple[int, int]) -> None:
    a = random_array(*shape, "f8")
    np.save("a.npy", a)
    run_toroid(f"transpose a.npy -o b.mtx --torus 2x2 --grid {grid}", ranks=4)
    assert np.array_equal(np.loadtxt("b.mtx", skiprows=2), a.ravel())


def test_planner_bounds_workspace_with_many_peers() -> None:
    report = json.loads(run_toroid("plan transpose --size 32768 --torus 1x256 --json", ranks=0))
    assert report["method"] == "alltoall" and report["workspace_bytes"] <= 16 << 20
