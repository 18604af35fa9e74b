"""Starts the built programs, directly or under mpirun, always with a timeout."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[2]
BUILD = SOURCE_ROOT / os.environ.get("TESTED_BUILD", "build")
SANITIZED_BUILD = SOURCE_ROOT / "build/sanitize"

# On a slow core, PoCL's first compilation and StarPU 1.4's 100,000 operations take minutes.
TIMEOUT_SECONDS = "900" if "TESTED_BUILD" in os.environ else "240"

Result = subprocess.CompletedProcess[str]

ENVIRONMENT = {
    # Suppresses mpirun's report of a failed rank, and its delay before exiting.
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # Skips the search for a fast network, which is most of MPI's start-up time.
    "OMPI_MCA_pml": "ob1",
    # Skips PCI discovery, which is half of the remaining start-up time on a virtual machine.
    "HWLOC_COMPONENTS": "-linuxio,-pci",
    # A singleton starts no daemon. Two singletons must not run concurrently.
    "OMPI_MCA_ess_singleton_isolated": "1",
    # Loading PoCL takes a fifth of a short run. The builds for devices are tested with it.
    **(
        {}
        if "TESTED_BUILD" in os.environ
        else {"OCL_ICD_VENDORS": str(SOURCE_ROOT / "tests/support")}
    ),
    "ASAN_OPTIONS": "fast_unwind_on_malloc=0",
    "LSAN_OPTIONS": f"suppressions={SOURCE_ROOT}/tests/support/leaks.supp:print_suppressions=0",
}


def make_starpu_environment() -> dict[str, str]:
    """For a program that initializes StarPU itself: no start-up messages, no core binding."""
    flags = ["STARPU_SILENT", "STARPU_WORKERS_NOBIND", "STARPU_MPI_NOBIND"]
    return {"STARPU_HOME": str(Path.cwd()), **dict.fromkeys(flags, "1")}


def build_command_line(command: Sequence[object], ranks: int) -> list[str]:
    """If `ranks` is 0, the program runs without mpirun."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 0 else []
    return ["timeout", "-k", "5", TIMEOUT_SECONDS, *launcher, *map(str, command)]


def run_command(*command: object, ranks: int = 0, environment: Mapping[str, str] = {}) -> Result:
    result = subprocess.run(
        build_command_line(command, ranks),
        env={**os.environ, **ENVIRONMENT, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    # The packaged StarPU causes this harmless warning on a host with many cores.
    result.stderr = re.sub(r"(?m)^.*: this StarPU leaves .* idle; .*\n", "", result.stderr)
    return result


def assert_success(result: Result) -> str:
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-6000:]
    return result.stdout


def run_mpi_case(
    case: str, ranks: int, environment: Mapping[str, str] = {}, build: Path = BUILD
) -> None:
    """Runs `case` from tests/mpi, and asserts that it passes."""
    result = run_command(build / "tests/mpi/cases", case, ranks=ranks, environment=environment)
    assert (assert_success(result), result.stderr) == ("passed\n", "")


def get_drop_in_path(build: Path = BUILD) -> Path:
    return build / ".libs/libtoroid-scalapack.so"


def run_toroid(arguments: str, ranks: int = 2, build: Path = BUILD) -> str:
    """Runs the toroid command, asserts success and empty stderr, and returns stdout."""
    result = run_command(build / "toroid", *arguments.split(), ranks=ranks)
    output = assert_success(result)
    assert result.stderr == ""
    return output


def assert_error_exit(
    result: Result, message: str, status: int = 1, program: str = "toroid"
) -> None:
    """Asserts exit `status`, one stderr line containing `message`, and no temporary file."""
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert result.stderr.startswith(f"{program}: ") and message in result.stderr
    assert not list(Path().glob(".toroid*"))


def run_expecting_error(
    arguments: str, message: str, status: int = 1, ranks: int = 3, program: str = "toroid"
) -> None:
    assert_error_exit(
        run_command(BUILD / program, *arguments.split(), ranks=ranks), message, status, program
    )
