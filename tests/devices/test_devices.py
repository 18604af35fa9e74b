"""Tests on a device, with and without CPU workers. scripts/test-devices runs them."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import numpy
import pytest
from process import (
    BUILD,
    SOURCE_ROOT,
    assert_error_exit,
    assert_success,
    get_drop_in_path,
    make_starpu_environment,
    run_command,
    run_mpi_case,
    run_toroid,
)

DEVICE = os.environ.get("TESTED_DEVICE", "opencl")
DEVICE_ONLY = {"TOROID_DEVICES": DEVICE}
# The eager scheduler gives a task to the first idle worker, so both worker types get many.
MIXED = {"TOROID_DEVICES": f"cpu+{DEVICE}", "STARPU_SCHED": "eager"}

PRELOADED = os.environ.get("LD_PRELOAD", "")
requires_emulator = pytest.mark.skipif(
    "emulated_cuda" not in PRELOADED, reason="reads the emulator's log"
)


def make_memory_limit(mebibytes: int) -> dict[str, str]:
    """Leaves `mebibytes` of device memory for tiles, plus what StarPU's allocator reserves."""
    return {f"STARPU_LIMIT_{DEVICE.upper()}_MEM": str(mebibytes + 160 * (DEVICE == "cuda"))}


def count_kernels(worker: str) -> Counter[str]:
    """Counts the kernels in t.json that ran on workers whose name starts with `worker`."""
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    tasks = [event["args"] for event in events if event["cat"] == "task"]
    return Counter(task["kernel"] for task in tasks if task["worker"].startswith(worker))


@pytest.mark.parametrize("ranks", [1, 2, 4])
@pytest.mark.parametrize(
    "case, kinds",
    [
        ("random_operations_match_reference", ["gemm", "add", "scale"]),
        ("random_vector_operations_match_reference", ["gemv"]),
        ("random_geadd_matches_reference", ["add"]),
    ],
)
def test_device_only(case: str, kinds: list[str], ranks: int) -> None:
    run_mpi_case(case, ranks, {**DEVICE_ONLY, "TOROID_TRACE": "t.json"})
    assert set(count_kernels(DEVICE)) >= {letter + kind for letter in "sdcz" for kind in kinds}
    assert not [kernel for kernel in count_kernels("cpu") if kernel.endswith("gemm")]


def test_level3_device_only() -> None:
    cases = "random_level3_calls_match_reference,random_diagonal_operations_match_reference"
    run_mpi_case(cases, 2, {**DEVICE_ONLY, "TRIALS": "72", "TOROID_TRACE": "t.json"})
    expected = {letter + kernel for letter in "sdcz" for kernel in ("gemm", "gemmt")}
    assert set(count_kernels(DEVICE)) >= expected


@pytest.mark.parametrize("ranks", [1, 2, 4])
@pytest.mark.parametrize("method", ["summa", "cannon", "stationary-a"])
def test_cpu_and_device(method: str, ranks: int) -> None:
    arguments = f"bench gemm --size 700x600x900 --beta 2 --method {method} --trace t.json --json"
    result = run_command(
        BUILD / "toroid",
        *arguments.split(),
        ranks=ranks,
        environment={**MIXED, **make_memory_limit(3)},
    )
    assert json.loads(assert_success(result))["devices"].startswith(f"cpu+{DEVICE}: ")
    assert count_kernels(DEVICE)["dgemm"] > 0 and count_kernels("cpu")["dgemm"] > 0


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_cpu_and_device_with_performance_models(ranks: int) -> None:
    arguments = (
        f"bench gemm --size 1100 --precision z --trans-a C --devices cpu+{DEVICE} --repeat 1"
    )
    assert "check passed" in run_toroid(arguments, ranks)


@pytest.mark.parametrize(
    "case, ranks",
    [
        ("gemm_handles_edge_tiles", 1),
        ("gemm_handles_edge_tiles", 2),
        ("wrapped_arrays_change_between_calls", 1),
        ("chained_results_stay_on_the_device", 1),
        ("degenerate_shapes_match_reference", 2),
        ("reused_workspace_does_not_propagate_nan", 2),
        ("gemm_supports_views", 4),
        ("symmetric_and_sd_cannon_match_reference", 4),
        ("vector_operations_handle_edge_cases", 4),
        ("gemm_supports_huge_leading_dimension", 2),
        ("chained_requests_are_ordered", 4),
        ("application_tasks_are_ordered_with_requests", 4),
        ("published_tiles_work_without_attach", 4),
        ("library_can_be_reinitialized", 4),
        ("process_state_is_preserved", 2),
    ],
)
def test_case(case: str, ranks: int) -> None:
    run_mpi_case(case, ranks, DEVICE_ONLY)


@pytest.mark.skipif(DEVICE != "opencl", reason="slows OpenCL's copies")
@pytest.mark.parametrize(
    "case, ranks",
    [
        ("delayed_copies_do_not_overwrite_reused_slots", 2),
        ("wrapped_arrays_change_between_calls", 1),
        ("gemm_supports_views", 4),
    ],
)
def test_with_delayed_device_to_host_copies(case: str, ranks: int) -> None:
    assert_success(
        run_command(
            "cc",
            "-D_GNU_SOURCE",
            "-shared",
            "-fPIC",
            SOURCE_ROOT / "tests/devices/slow_bus.c",
            "-o",
            "slow.so",
        )
    )
    preload = ["-x", f"LD_PRELOAD={Path.cwd()}/slow.so"]
    result = run_command(
        *preload, BUILD / "tests/mpi/cases", case, ranks=ranks, environment=DEVICE_ONLY
    )
    assert assert_success(result) == "passed\n"


@pytest.mark.parametrize("environment", [DEVICE_ONLY, MIXED], ids=["device-only", "mixed"])
def test_large_pageable_tiles(environment: dict[str, str]) -> None:
    run_mpi_case("large_wrapped_tiles_are_transferred", 1, environment)
    if "emulated_cuda" in PRELOADED:
        copies = Counter(Path("cuda.log").read_text().splitlines())
        assert copies["cases pinned"] > 0 and copies["cases pageable"] == 0


@pytest.mark.skipif(DEVICE != "cuda", reason="only CUDA pins")
def test_without_pinning() -> None:
    run_mpi_case(
        "large_wrapped_tiles_are_transferred", 1, {**DEVICE_ONLY, "STARPU_DISABLE_PINNING": "1"}
    )


@requires_emulator
@pytest.mark.parametrize("devices", ["cpu", "cuda"])
def test_init_does_not_reset_application_devices(devices: str) -> None:
    run_toroid(f"info --devices {devices}")
    assert set(Path("cuda.log").read_text().splitlines()) == {"starpu_machine_display reset"}


@requires_emulator
@pytest.mark.parametrize("ranks, workers", [(1, {"cuda0", "cuda1"}), (2, {"cuda0"})])
def test_two_devices(ranks: int, workers: set[str]) -> None:
    arguments = "bench gemm --size 2100 --beta 1 --trace t.json".split()
    environment = {**DEVICE_ONLY, "EMULATED_DEVICES": "2"}
    assert_success(run_command(BUILD / "toroid", *arguments, ranks=ranks, environment=environment))
    assert set(re.findall(r'"worker":"(cuda\d)"', Path("t.json").read_text())) == workers


@requires_emulator
@pytest.mark.parametrize("gemm_index", ["1", "3", "6"])
def test_one_slow_timing_does_not_idle_the_device(gemm_index: str) -> None:
    arguments = "bench gemm --size 2048 --repeat 1 --devices cpu+cuda --trace t.json".split()
    environment = {"EMULATED_SPIKE": gemm_index, "STARPU_NCPU": "1"}
    assert_success(run_command(BUILD / "toroid", *arguments, environment=environment))
    assert count_kernels("cuda")["dgemm"] > 0


def test_attach_with_device() -> None:
    environment = {
        **make_starpu_environment(),
        **DEVICE_ONLY,
        "STARPU_OPENCL_ON_CPUS": "1",
        "STARPU_NCPU": "1",
    }
    run_mpi_case("attach_uses_application_device", 1, environment)


def test_memory_bound_calls_on_host_data_use_the_cpu() -> None:
    run_mpi_case("host_data_is_not_moved_to_be_read_once", 1, MIXED)
    assert (
        count_kernels("cpu")["dgemv"] > 0
        and count_kernels("cpu")["dadd"] > 0
        and not count_kernels(DEVICE)
    )


@pytest.mark.parametrize("mebibytes, worker", [(6, DEVICE), (2, DEVICE), (1, "cpu")])
def test_capacity_of_twelve_four_and_two_tiles(mebibytes: int, worker: str) -> None:
    run_mpi_case(
        "gemm_handles_sixteen_tiles_per_matrix",
        1,
        {**DEVICE_ONLY, **make_memory_limit(mebibytes), "TOROID_TRACE": "t.json"},
    )
    assert count_kernels(worker)["dgemm"] == count_kernels("")["dgemm"] == 64


@pytest.mark.parametrize("ranks", [1, 2])
def test_matrices_larger_than_the_device(ranks: int) -> None:
    extent, limit = (
        (4500, make_memory_limit(40)) if DEVICE == "cuda" else (1000, make_memory_limit(3))
    )
    arguments = f"bench gemm --size {extent} --beta 1 --trans-b T --repeat 1 --trace t.json".split()
    assert_success(
        run_command(BUILD / "toroid", *arguments, ranks=ranks, environment={**DEVICE_ONLY, **limit})
    )
    assert count_kernels(DEVICE)["dgemm"] == count_kernels("")["dgemm"] > 0


@pytest.mark.skipif(DEVICE != "cuda", reason="only CUDA allocates memory in chunks")
def test_capacity_below_one_chunk() -> None:
    limit = {"STARPU_LIMIT_CUDA_MEM": "20", "TOROID_TRACE": "t.json"}
    run_mpi_case("gemm_handles_sixteen_tiles_per_matrix", 1, {**DEVICE_ONLY, **limit})
    assert count_kernels("cpu")["dgemm"] > 0 and not count_kernels(DEVICE)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_transpose_is_bit_exact(dtype: str) -> None:
    random_bytes = numpy.random.default_rng(5).bytes(90 * 70 * numpy.dtype(dtype).itemsize)
    matrix = numpy.frombuffer(random_bytes, dtype).reshape(90, 70).copy()
    matrix[0, :3] = [numpy.inf, -0.0, numpy.nan]
    numpy.save("a.npy", matrix)
    run_toroid(f"transpose a.npy -o b.npy --block 7 --devices {DEVICE} --trace t.json")
    assert numpy.load("b.npy").tobytes() == matrix.T.tobytes() and count_kernels(DEVICE)


def test_normal_operator() -> None:
    run_toroid(f"bench normal --size 300x200 --precision c --devices {DEVICE} --trace t.json")
    assert count_kernels(DEVICE)["cnormal"] > 0


def test_ranks_with_and_without_a_device() -> None:
    arguments = [BUILD / "toroid", *"bench gemm --size 500 --trace t.json --devices".split()]
    assert_success(run_command(*arguments, "cpu", ":", "-n", 1, *arguments, DEVICE, ranks=1))
    assert count_kernels(DEVICE)["dgemm"] > 0 and count_kernels("cpu")["dgemm"] > 0


def test_drop_in() -> None:
    library = f"LD_PRELOAD={get_drop_in_path()} {PRELOADED}"
    environment = {**DEVICE_ONLY, "TOROID_SCALAPACK": "always", "TOROID_TRACE": "t.json"}
    caller = [BUILD / "tests/mpi/scalapack/caller", "init", "multiply", "multiply", "finalize"]
    assert_success(run_command("-x", library, *caller, ranks=2, environment=environment))
    assert count_kernels(DEVICE)["dgemm"] > 0


def test_drop_in_handles_large_gemm_although_the_device_worker_uses_a_core() -> None:
    preload = f"LD_PRELOAD={get_drop_in_path()} {PRELOADED}"
    command = ["-x", preload, BUILD / "bench/compare", "--size", 512, "--rounds", 1]
    result = run_command(*command, ranks=1, environment={**DEVICE_ONLY, "TOROID_LOG": "1"})
    assert "preloaded" in assert_success(result) and "toroid: served pdgemm" in result.stderr


@pytest.mark.skipif("emulated_cuda" in PRELOADED, reason="cuBLASXt is not emulated")
def test_benchmark_runs() -> None:
    assert "drop-in" in assert_success(
        run_command(BUILD / "bench/devices", "512x1", environment=DEVICE_ONLY)
    )


@pytest.mark.skipif(DEVICE != "opencl", reason="tests OpenCL driver selection")
def test_auto_ignores_opencl_cpu_devices() -> None:
    pocl = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", "CUDA_VISIBLE_DEVICES": ""}
    assert re.search(
        r"Devices +cpu\n", assert_success(run_command(BUILD / "toroid", "info", environment=pocl))
    )
    no_drivers = {"OCL_ICD_VENDORS": str(Path.cwd())}
    result = run_command(
        BUILD / "toroid", "info", "--devices", "opencl", ranks=2, environment=no_drivers
    )
    assert_error_exit(result, "OpenCL finds no device")
