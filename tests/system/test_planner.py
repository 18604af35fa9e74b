"""The planner and the step builder at extreme shapes, block pairs and sizes."""

import json

import pytest
from process import BUILD, assert_success, run_command, run_toroid


@pytest.mark.parametrize("name", ["loops", "plan_queries", "work"])
def test_unit(name: str) -> None:
    assert_success(run_command(BUILD / f"tests/unit/test_{name}"))


@pytest.mark.parametrize(
    "arguments",
    [
        "redistribute --size 400000x1 --grid 2x1 --block 1 --to-block 200000",
        "redistribute --size 3x400000 --grid 1x2 --block 200000 --to-block 1",
        "transpose --size 2x400000 --grid 2x1 --to-grid 1x2 --block 3 --to-block 7",
    ],
)
def test_thin_geadd_is_exact_in_few_steps(arguments: str) -> None:
    assert json.loads(run_toroid(f"bench {arguments} --json"))["error"] == 0
    assert json.loads(run_toroid(f"plan {arguments} --json"))["steps"] <= 32


def test_tight_memory_limit_shrinks_the_window_before_the_partitions() -> None:
    arguments = "plan syrk --size 800 --block 5 --torus 2x2 --memory-limit 2M --json"
    plan = json.loads(run_toroid(arguments, ranks=0))
    assert plan["steps"] <= 200 and plan["workspace_bytes"] <= 2 << 20
