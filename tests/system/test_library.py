"""The C tests: the schedule checker, and the library's cases on real ranks."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from process import (
    BUILD,
    Result,
    SANITIZED_BUILD,
    SOURCE_ROOT,
    assert_success,
    make_starpu_environment,
    run_command,
    run_mpi_case,
)

# The rank counts for each case; 0 is one process without mpirun, with a worker for each core.
CASES: dict[str, list[int]] = {
    "random_operations_match_reference": [0, 1, 2, 3, 4, 6, 9],
    "random_geadd_matches_reference": [0, 2, 3, 4, 9, 16],
    "degenerate_transposes_match_reference": [2, 4],
    "unsupported_geadd_is_rejected": [6],
    "explicit_rank_map_is_not_embedded_in_torus": [4],
    "slab_exchange_matches_reference": [1, 3, 4, 7],
    "geadd_sends_over_two_gibibytes_to_one_rank": [2],
    "random_vector_operations_match_reference": [0, 2, 3, 4, 6],
    "vector_operations_handle_edge_cases": [4],
    "published_tiles_work_without_attach": [1, 4],
    "application_graph_includes_toroid_calls": [1, 2, 4],
    "adopted_tiles_support_every_operation": [1, 2, 4],
    "chained_operations_overlap_tile_by_tile": [0],
    "tasks_respect_attach_options": [2],
    "attach_requires_thread_multiple": [2],
    "attach_rejects_several_numa_nodes": [2],
    "tag_exhaustion_and_early_shutdown_are_reported": [2],
    "degenerate_shapes_match_reference": [1, 2, 4],
    "blas_agrees_with_a_triple_loop": [1],
    "thin_shapes_match_reference": [1, 2, 4],
    "reused_workspace_does_not_propagate_nan": [2],
    "gemm_supports_views": [1, 4],
    "gemm_supports_huge_leading_dimension": [1, 2],
    "local_storage_is_block_cyclic": [6],
    "chained_requests_are_ordered": [1, 4, 6],
    "application_tasks_are_ordered_with_requests": [1, 4],
    "blocking_and_asynchronous_ranks_mix": [3],
    "contexts_support_subcommunicators": [3, 4],
    "contexts_submit_in_any_order": [3],
    "library_can_be_reinitialized": [4],
    "invalid_operands_are_rejected": [2, 3],
    "invalid_layouts_are_rejected": [3],
    "overlap_is_found_exactly": [2],
    "aliased_matrices_are_ordered": [2],
    "adopted_matrix_is_an_alias": [1],
    "ranks_call_different_functions": [3],
    "one_rank_passes_no_context": [2],
    "one_rank_destroys_the_context_early": [3],
    "messages_name_the_parameters": [1],
    "reductions_handle_short_columns": [2],
    "blas_has_no_address_space": [2],
    "temporary_directory_is_full": [1],
    "duplicating_a_communicator_fails": [1],
    "invalid_options_are_rejected": [4],
    "allocation_fails_on_one_rank": [2],
    "out_of_order_calls_are_rejected": [2],
    "low_thread_level_is_rejected": [2],
    "peak_and_traffic_match_the_plan": [4],
    "memory_limit_error_reports_minimum": [4],
    "symmetric_and_sd_cannon_match_reference": [1, 4, 9, 16],
    "every_method_handles_one_element": [1],
    "repeated_contexts_do_not_grow_heap": [2],
    "repeated_calls_are_bitwise_reproducible": [1, 4],
    "process_state_is_preserved": [0, 2, 3],
    "ranks_must_agree_on_overlap": [2],
    "next_hop_follows_torus_routing": [0],
    "routines_by_name_match_typed_functions": [0, 2, 4],
    "errors_of_routines_by_name_reach_all_ranks": [3],
    "routine_properties_are_bounded": [0],
    "estimates_follow_the_model": [0],
    "settings_override_options": [2],
    "invalid_settings_are_rejected": [3],
    # Slow, and only a StarPU with FxT keeps a list of every reader of a tile.
    "mixed_operations_do_not_grow_heap": [2] if BUILD.name == "on-1.4" else [],
    "traces_span_contexts": [],  # test_tracing.py runs these two
    "truncated_trace_keeps_first_events": [],
}
SANITIZED_CASES = [
    ("random_operations_match_reference", 1),
    ("random_operations_match_reference", 4),
    ("random_geadd_matches_reference", 4),
    ("slab_exchange_matches_reference", 3),
    ("adopted_tiles_support_every_operation", 2),
    ("random_vector_operations_match_reference", 1),
    ("application_tasks_are_ordered_with_requests", 2),
    ("blocking_and_asynchronous_ranks_mix", 2),
    ("symmetric_and_sd_cannon_match_reference", 4),
    ("invalid_operands_are_rejected", 2),
    ("invalid_layouts_are_rejected", 2),
    ("adopted_matrix_is_an_alias", 1),
    ("reductions_handle_short_columns", 1),
    ("errors_of_routines_by_name_reach_all_ranks", 2),
    ("invalid_settings_are_rejected", 2),
]


UNIT_COMMANDS: dict[str, list[object]] = {
    **{
        name: [BUILD / f"tests/unit/test_{name}"]
        for name in ("schedules", "costs", "layout", "geadd", "vectors", "masked")
    },
    "schedules-sanitized": [SANITIZED_BUILD / "tests/unit/test_schedules", "*small_grids"],
    **{
        name.split("_")[1] + suffix: [build / "tests" / name]
        for name in ("unit/test_copy", "unit/test_gemv", "unit/test_decimal")
        for suffix, build in (("", BUILD), ("-sanitized", SANITIZED_BUILD))
    },
}


@pytest.fixture(scope="module")
def unit_results() -> dict[str, Result]:
    """The unit tests use one core each and no MPI, so they run in parallel."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(
            lambda command: run_command(*command, environment={"ASAN_OPTIONS": ""}),
            UNIT_COMMANDS.values(),
        )
        return dict(zip(UNIT_COMMANDS, results))


@pytest.mark.parametrize("name", UNIT_COMMANDS)
def test_unit(name: str, unit_results: dict[str, Result]) -> None:
    assert "[       OK ]" in assert_success(unit_results[name])


@pytest.mark.parametrize("name, ranks", [(name, n) for name in CASES for n in CASES[name]])
def test_case(name: str, ranks: int) -> None:
    run_mpi_case(name, ranks, get_case_environment(name))


@pytest.mark.parametrize("name, ranks", SANITIZED_CASES)
def test_case_sanitized(name: str, ranks: int) -> None:
    run_mpi_case(name, ranks, {"TRIALS": "72"}, SANITIZED_BUILD)


@pytest.mark.parametrize(
    "environment",
    [
        {"STARPU_SCHED": "dmda"},
        {"STARPU_SCHED": "lws", "STARPU_NCPU": "3"},
        {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"},
    ],
    ids=["dmda", "three-workers", "tcp"],
)
def test_schedulers_and_transports(environment: dict[str, str]) -> None:
    settings = {"STARPU_PERF_MODEL_DIR": str(Path.cwd()), **environment}
    run_mpi_case("random_operations_match_reference", 4, settings)


def get_case_environment(name: str) -> dict[str, str]:
    """Only the cases that initialize StarPU themselves get StarPU environment variables."""
    source = (SOURCE_ROOT / "tests/mpi/embedding.c").read_text()
    return make_starpu_environment() if f"NO_INIT_CASE({name})" in source else {}


def test_every_case_is_run() -> None:
    sources = "".join(path.read_text() for path in (SOURCE_ROOT / "tests/mpi").glob("*.c"))
    paths = ["devices/test_devices.py", "system/test_environment.py", "system/test_level3.py"]
    other_sources = "".join((SOURCE_ROOT / "tests" / path).read_text() for path in paths)
    names = set(re.findall(r"CASE\((\w+)\)", sources))
    assert {name for name in names if name in CASES or f'"{name}"' not in other_sources} == set(
        CASES
    )


@pytest.mark.skipif("OPENBLAS_CORETYPE" in os.environ, reason="OPENBLAS_CORETYPE is already set")
def test_gemm_is_correct_if_openblas_uses_its_fallback_kernel() -> None:
    run_mpi_case("random_operations_match_reference", 2, {"OPENBLAS_CORETYPE": "Prescott"})
