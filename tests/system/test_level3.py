"""The Level-3 routines other than GEMM on real ranks, with several cases in each launch."""

import pytest
from process import BUILD, SANITIZED_BUILD, assert_success, run_command, run_mpi_case

RANDOM = ["random_level3_calls_match_reference", "random_diagonal_operations_match_reference"]
RESULTS = [
    "every_variant_handles_unit_blocks_and_unaligned_views",
    "degenerate_level3_calls_match_reference",
    "trsm_is_backward_stable",
]
DATAFLOW = [
    "level3_calls_are_bitwise_reproducible",
    "chained_level3_requests_are_ordered",
    "application_tasks_are_ordered_with_trmm_and_trsm",
    "operands_may_be_disjoint_views_of_one_matrix",
    "operands_may_be_the_same_view",
    "adopted_tiles_support_level3",
]
INTERFACE = [
    "invalid_level3_arguments_are_rejected",
    "invalid_diagonal_arguments_are_rejected",
    "wait_all_reports_the_first_failure",
    "arguments_of_release_0_5_are_accepted",
    "planned_variants_match_calls",
    "cache_bytes_sizes_the_steps",
]

# The rank count, each rank's worker count, and the cases.
LAUNCHES = [
    (1, 1, RANDOM + RESULTS),
    (1, 3, RANDOM + DATAFLOW),
    (2, 1, RANDOM + DATAFLOW + INTERFACE),
    (4, 1, ["level3_peak_and_traffic_match_the_plan"] + RANDOM + RESULTS + DATAFLOW),
    (6, 1, RANDOM + ["every_variant_runs_on_a_subgrid"]),
    (16, 1, ["every_variant_handles_39_rows_in_blocks_of_10"]),
]


@pytest.mark.parametrize("ranks, workers, cases", LAUNCHES)
def test_cases(ranks: int, workers: int, cases: list[str]) -> None:
    run_mpi_case(",".join(cases), ranks, {"STARPU_NCPU": str(workers)})


@pytest.mark.parametrize("ranks, cases", [(2, RANDOM + INTERFACE), (4, RANDOM)])
def test_cases_sanitized(ranks: int, cases: list[str]) -> None:
    run_mpi_case(",".join(cases), ranks, {"TRIALS": "72"}, SANITIZED_BUILD)


@pytest.mark.parametrize(
    "ranks, workers, arguments",
    [
        (2, 1, "trsm --size 700x600 --side right --grid 1x2 --block 1"),
        (2, 1, "trsm --size 600x700 --uplo upper --trans C --precision z --grid 1x2"),
        (4, 1, "trsm --size 600x700 --trans T --grid 2x2 --block 37"),
        (3, 3, "trsm --size 600x700 --precision c --grid 3x1"),
        (2, 1, "herk --size 700x300 --trans C --precision z --grid 2x1 --block 7"),
        (2, 1, "hemm --size 900x2 --precision z --grid 1x2 --block 37"),
    ],
)
def test_large_calls_without_single_copy(ranks: int, workers: int, arguments: str) -> None:
    """These sizes share the substitution, and use shared memory where they run inline."""
    environment = {"STARPU_NCPU": str(workers), "OMPI_MCA_btl_vader_single_copy_mechanism": "none"}
    command = [BUILD / "toroid", "bench", *arguments.split(), "--repeat", "1"]
    result = run_command(*command, ranks=ranks, environment=environment)
    assert "check passed" in assert_success(result)
