"""The host resources available to a rank: affinity masks and cgroup memory limits."""

import ctypes
import json
import os
from collections.abc import Callable
from pathlib import Path

import pytest
from process import BUILD, SOURCE_ROOT, assert_success, run_command

NO_LIMIT = 2**63 - 1
V2_MOUNT = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1_MOUNTS = (
    "37 36 0:33 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n"
    "40 36 0:36 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
    "46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
)


class MemoryLimit(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_int64), ("cgroup_id", ctypes.c_uint64)]


def get_worker_count(*launcher: object, environment: dict[str, str] = {}) -> int:
    result = run_command(*launcher, BUILD / "toroid", "info", "--json", environment=environment)
    return int(json.loads(assert_success(result))["workers"])


def test_mask_of_a_wrapper_is_not_widened() -> None:
    """The first CPU is also where mpirun binds a single rank by default."""
    assert get_worker_count("mpirun", "-n", 1, "taskset", "-c", min(os.sched_getaffinity(0))) == 1


def test_mask_of_mpirun_is_not_widened() -> None:
    assert get_worker_count("taskset", "-c", min(os.sched_getaffinity(0)), "mpirun", "-n", 1) == 1


def test_binding_in_a_parameter_file_is_not_widened() -> None:
    Path(".openmpi").mkdir()
    Path(".openmpi/mca-params.conf").write_text("hwloc_base_binding_policy = core\n")
    assert get_worker_count("mpirun", "-n", 1, environment={"HOME": str(Path.cwd())}) == 1


def test_default_binding_is_widened_and_the_thread_level_is_kept() -> None:
    Path("program.c").write_text(
        """#include <stdio.h>
        #include <toroid.h>
        int main(void) {
            int before, after;
            toroid_machine machine;
            MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &before);
            if (toroid_init(MPI_COMM_WORLD) || toroid_describe_machine(&machine)) return 1;
            MPI_Query_thread(&after);
            printf("%d %d %d %d", before, after, machine.cores, machine.host_cores);
            return toroid_finalize() || MPI_Finalize();
        }"""
    )
    flags = [
        f"-I{SOURCE_ROOT}/include",
        f"-L{BUILD}/.libs",
        f"-Wl,-rpath,{BUILD}/.libs",
        "-ltoroid",
    ]
    assert_success(run_command("mpicc", "program.c", *flags))
    before, after, core_count, host_core_count = assert_success(
        run_command("./a.out", ranks=1)
    ).split()
    assert (after, core_count) == (before, host_core_count)


@pytest.fixture(scope="module")
def get_memory_limit(tmp_path_factory: pytest.TempPathFactory) -> Callable[[bytes], int]:
    """The library does not export this function, so its file is compiled alone."""
    library = tmp_path_factory.mktemp("cgroup") / "cgroup.so"
    flags = ["-std=c23", "-D_GNU_SOURCE", f"-I{SOURCE_ROOT}", "-shared", "-fPIC"]
    assert_success(run_command("cc", *flags, SOURCE_ROOT / "runtime/base/cgroup.c", "-o", library))
    function = ctypes.CDLL(str(library)).cgroup_get_memory_limit
    function.restype = MemoryLimit
    return lambda root_directory: int(function(root_directory).bytes)


@pytest.mark.parametrize(
    "cgroups, mounts, limits, expected",
    [
        pytest.param(
            "0::/slurm/job_7/step_0/task_0\n",
            V2_MOUNT,
            {
                "slurm/memory.max": 9000,
                "slurm/job_7/memory.max": 3000,
                "slurm/job_7/step_0/memory.max": 5000,
                "slurm/job_7/step_0/task_0/memory.max": "max",
                "slurm/job_8/memory.max": 1000,
            },
            3000,
            id="v2-ancestor",
        ),
        pytest.param("0::/a:b\n", V2_MOUNT, {"a:b/memory.max": 2**40}, 2**40, id="v2-leaf"),
        pytest.param("0::/\n", V2_MOUNT, {"memory.max": 4000}, 4000, id="v2-namespace"),
        pytest.param("0::/a\n", V2_MOUNT, {"a/memory.max": "max"}, NO_LIMIT, id="v2-unlimited"),
        pytest.param("0::/../a\n", V2_MOUNT, {"memory.max": 4000}, NO_LIMIT, id="v2-outside"),
        pytest.param(
            "4:memory:/slurm/job_7/step_0\n1:cpu:/other\n0::/\n",
            V1_MOUNTS,
            {
                "memory/memory.limit_in_bytes": 9223372036854771712,
                "memory/slurm/job_7/memory.limit_in_bytes": 3000,
                "memory/slurm/job_7/step_0/memory.limit_in_bytes": 5000,
                "memory/other/memory.limit_in_bytes": 1000,
            },
            3000,
            id="v1-ancestor",
        ),
        pytest.param(
            "4:cpu,memory:/docker/a\\x2db/job\n",
            "40 36 0:36 /docker/a\\134x2db /sys/fs/cgroup/a\\040b ro - cgroup none rw,cpu,memory\n",
            {"a b/memory.limit_in_bytes": 4000, "a b/job/memory.limit_in_bytes": 2000},
            2000,
            id="v1-subtree-mount",
        ),
        pytest.param(
            "4:memory:/docker/ab\n",
            "40 36 0:36 /docker/a /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
            {"memory/memory.limit_in_bytes": 4000},
            NO_LIMIT,
            id="v1-sibling-mount",
        ),
        pytest.param("0::/\n\n", "\n1 - cgroup2\n", {"memory.max": 1}, NO_LIMIT, id="no-mount"),
    ],
)
def test_memory_limit_is_the_minimum_along_the_cgroup_path(
    get_memory_limit: Callable[[bytes], int],
    cgroups: str,
    mounts: str,
    limits: dict[str, object],
    expected: int,
) -> None:
    files = {f"sys/fs/cgroup/{name}": f"{limit}\n" for name, limit in limits.items()}
    files |= {"proc/self/cgroup": cgroups, "proc/self/mountinfo": mounts}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    assert get_memory_limit(bytes(Path.cwd())) == expected


def test_no_memory_limit_without_proc(get_memory_limit: Callable[[bytes], int]) -> None:
    assert get_memory_limit(bytes(Path.cwd())) == NO_LIMIT
