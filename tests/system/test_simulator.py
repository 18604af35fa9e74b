"""toroid-simulate. Simulated time is deterministic, so tests may assert its value."""

import json
from typing import Any

import pytest
from process import BUILD, assert_success, run_command, run_expecting_error, run_toroid

pytestmark = pytest.mark.skipif(not (BUILD / "toroid-simulate").exists(), reason="needs SimGrid")

SLOW_LINKS = "--link-gbytes 0.001 --rank-gflops 1e6 --latency-us 1"


def run_simulator(arguments: str) -> Any:
    result = run_command(BUILD / "toroid-simulate", *arguments.split(), "--json")
    assert result.stderr == ""
    return json.loads(assert_success(result))


def run_toroid_json(arguments: str) -> Any:
    return json.loads(run_toroid(f"{arguments} --json", ranks=0))


GEMM_METHODS = ["summa", "cannon", "sd-cannon", "stationary-a", "stationary-b"]
CASES = [
    *(f"gemm --size 900x700x800 --block 37 --method {method}" for method in GEMM_METHODS),
    "gemm --size 700 --same-array --trans-b T --method symmetric",
    *(
        f"transpose --size 900x700 --method {m}"
        for m in ["direct", "alltoall", "mesh", "hypercube"]
    ),
    "transpose --size 800 --in-place",
    "redistribute --size 900 --block 36 --to-block 128",
    "syrk --size 700x900 --trans T --method symmetric",
    "syr2k --size 700x300 --uplo upper --method summa",
    "symm --size 700x40 --method stationary-a",
    "trmm --size 600x700 --side right --block 37",
    "trsm --size 700x600 --trans T --block 37 --method summa",
    "tradd --size 900x700 --trans T",
    "gemv --size 3000",
    "normal --size 3000",
]


@pytest.mark.parametrize("torus", ["4x4", "2x2x2x2"])
@pytest.mark.parametrize("arguments", CASES)
def test_link_bytes_match_the_plan(arguments: str, torus: str) -> None:
    result = run_simulator(f"{arguments} --torus {torus} {SLOW_LINKS} --trace t.json")
    max_link_bytes = run_toroid_json(f"plan {arguments} --torus {torus} {SLOW_LINKS}")[
        "busiest_link_bytes"
    ]
    report = run_toroid_json("report t.json")
    assert result["busiest_link_bytes"] == max_link_bytes == report["busiest_link_bytes"]
    assert result["seconds"] >= max_link_bytes / 1e6 and report["simulated"]
    assert report["seconds"] == pytest.approx(result["seconds"], rel=0.01)


def test_link_bytes_match_a_real_run() -> None:
    arguments = "gemm --size 500 --block 16 --torus 2x4 --method cannon --trace t.json"
    run_simulator(arguments)
    simulated = run_toroid_json("report t.json")["links"]
    run_toroid(f"bench {arguments} --repeat 1", ranks=8)
    assert simulated == run_toroid_json("report t.json")["links"]


def test_bandwidth_compute_and_latency_bounds() -> None:
    gemm = "gemm --size 2304 --torus 3x3 --method summa"
    # A rank receives a third of a block row of A over each of its two row links.
    assert run_simulator(f"{gemm} {SLOW_LINKS}")["seconds"] == pytest.approx(4.72, rel=0.03)
    compute_seconds = run_simulator(f"{gemm} --link-gbytes 100 --rank-gflops 0.1")["seconds"]
    assert compute_seconds == pytest.approx(2 * 2304**3 / 9 / 1e8, rel=0.01)
    # The credit and the data each cross the torus's four hops.
    four_hop_transpose = "transpose --size 4 --block 1 --torus 4x4 --latency-us 1e6"
    assert run_simulator(four_hop_transpose)["seconds"] == pytest.approx(8, rel=0.001)


def test_overlap_on_and_off() -> None:
    gemm = "gemm --size 2048 --torus 1x2 --link-gbytes 0.25 --trace t.json --overlap"
    on = run_simulator(f"{gemm} on")["seconds"], run_toroid_json("report t.json")["hidden_fraction"]
    off = (
        run_simulator(f"{gemm} off")["seconds"],
        run_toroid_json("report t.json")["hidden_fraction"],
    )
    assert on[1] > 0.8 and off[1] < 0.05 and off[0] == pytest.approx(on[0] + 0.063, abs=0.005)


@pytest.mark.parametrize("method", ["summa", "sd-cannon", "stationary-b"])
def test_sampled_run_is_flagged_and_accurate(method: str) -> None:
    arguments = f"gemm --size 3000x3000x30000 --torus 4x4 --method {method}"
    full, sample = run_simulator(arguments), run_simulator(f"{arguments} --messages 1000")
    assert full["replayed_steps"] == full["steps"] > sample["replayed_steps"]
    assert sample["seconds"] == pytest.approx(full["seconds"], rel=0.15)
    assert full["link_is_exact"] and not sample["link_is_exact"]
    text = assert_success(
        run_command(BUILD / "toroid-simulate", *arguments.split(), "--messages", 1000)
    )
    assert "steps were replayed" in text and "Messages were coarser" in text


@pytest.mark.parametrize(
    "arguments",
    [
        "trsm --size 6000x2000 --block 48 --torus 3x3 --link-gbytes 0.00625 --method summa",
        "trsm --size 16000x1 --torus 4x4 --method stationary-a",
        "trmm --size 8000x1000 --torus 4x4 --method summa",
    ],
)
def test_sampled_triangular_run_is_accurate(arguments: str) -> None:
    full, sample = run_simulator(arguments), run_simulator(f"{arguments} --messages 2000")
    assert full["replayed_steps"] == full["steps"] > 2 * sample["replayed_steps"]
    assert sample["seconds"] == pytest.approx(full["seconds"], rel=0.15)


@pytest.mark.parametrize("overlap", ["on", "off"])
@pytest.mark.parametrize("method", ["summa", "stationary-a"])
def test_solve_pays_a_latency_for_each_panel(method: str, overlap: str) -> None:
    """Consecutive panels have different owners, so each waits for a message from the last."""
    arguments = f"trsm --size 2048x64 --torus 2x1 --method {method} --latency-us 1e6"
    plan = run_toroid_json(f"plan {arguments}")
    assert run_simulator(f"{arguments} --overlap {overlap}")["seconds"] >= 2048 / plan["panel"]


def test_triangle_takes_half_of_the_compute_time() -> None:
    arguments = "--size 4096 --block 16 --torus 2x2 --link-gbytes 100 --rank-gflops 0.1"
    for routine in ("syrk", "trmm", "trsm"):
        seconds = run_simulator(f"{routine} {arguments} --method summa")["seconds"]
        assert seconds == pytest.approx(4096**3 / 4 / 1e8, rel=0.08), routine


def test_planner_models_stalls_from_a_small_window() -> None:
    arguments = "gemm --size 7803 --torus 4x4x4 --link-gbytes 0.125"
    chosen, other = (
        run_simulator(f"{arguments} --method {name}") for name in ("auto", "stationary-a")
    )
    assert chosen["seconds"] < other["seconds"] / 2


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ("gemm --size 100", 2, "needs --torus"),
        ("gemm --size 100 --torus 2x2 --repeat 2", 2, "does not apply"),
        ("--size 100 --torus 2x2", 2, "too few arguments"),
        ("gemm --size 100 --torus 128x128", 1, "at most 8192 ranks"),
        ("gemm --size 100 --torus 2x3 --method sd-cannon", 1, "pairs of equal length"),
        ("redistribute --size 65536 --block 36 --to-block 128 --torus 32x32", 1, "pairs of ranks"),
        ("gemm --size 100 --torus 2x2 --trace absent/t.json", 1, "absent/t.json"),
    ],
)
def test_invalid_arguments_are_rejected(arguments: str, status: int, message: str) -> None:
    run_expecting_error(arguments, message, status, 0, "toroid-simulate")


def test_empty_matrix_and_single_rank() -> None:
    assert run_simulator("gemm --size 0 --torus 2x2")["seconds"] == 0
    assert run_simulator("gemm --size 100 --torus 1x1")["replayed_messages"] == 0
