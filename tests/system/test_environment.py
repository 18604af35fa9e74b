"""The library under other builds of OpenBLAS, invalid StarPU variables and MPI errors."""

import os
from pathlib import Path

import pytest
from process import (
    BUILD,
    SOURCE_ROOT,
    assert_error_exit,
    assert_success,
    make_starpu_environment,
    run_command,
    run_mpi_case,
)


def select_openblas(flavor: str) -> dict[str, str]:
    directory = next(Path("/usr/lib").glob(f"*/openblas-{flavor}"))
    return {"LD_PRELOAD": f"{directory}/libopenblas.so.0"}


def test_sequential_openblas() -> None:
    serial = select_openblas("serial")
    run_mpi_case("sequential_blas_is_never_shared", 0, {**serial, "STARPU_NCPU": "2"})
    run_mpi_case("sequential_blas_cannot_attach", 1, {**serial, **make_starpu_environment()})


def test_openmp_openblas() -> None:
    run_mpi_case("openmp_thread_count_is_kept", 0, select_openblas("openmp"))


@pytest.mark.parametrize("name, value", [("STARPU_NCPU", "-1"), ("STARPU_NCUDA", "two")])
def test_invalid_starpu_variable(name: str, value: str) -> None:
    result = run_command(BUILD / "toroid", "info", ranks=2, environment={name: value})
    assert_error_exit(result, f"{name} is '{value}'", status=2)


def preload_shim(name: str) -> dict[str, str]:
    source = SOURCE_ROOT / f"tests/support/shims/{name}.c"
    assert_success(
        run_command("mpicc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", "shim.so")
    )
    return {"LD_PRELOAD": os.path.abspath("shim.so")}


def test_geadd_uses_messages_if_shared_memory_is_full() -> None:
    run_mpi_case(
        "random_geadd_matches_reference", 2, {**preload_shim("full_shared_memory"), "TRIALS": "1"}
    )
    assert Path("enospc_injected").exists()


def test_mpi_error_is_never_ignored() -> None:
    preload = preload_shim("failing_allreduce")
    result = run_command(
        BUILD / "tests/mpi/cases", "program_ignores_mpi_errors", environment=preload
    )
    mpi_err_truncate = 15
    assert (result.returncode, result.stdout) == (mpi_err_truncate, "")


def test_scratch_directory_exists_only_at_start_and_end() -> None:
    Path("tmp").mkdir()
    settings = {"TMPDIR": os.path.abspath("tmp"), "STARPU_SCHED": "dmda"}
    run_mpi_case("scratch_directory_is_absent", 0, settings)
    assert not list(Path("tmp").glob("toroid-*"))
