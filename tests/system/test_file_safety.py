"""No command loses a file: conflicting paths, permissions, durability and signals."""

import os
import signal
import struct
from pathlib import Path

import numpy as np
import pytest
from process import (
    BUILD,
    Result,
    SOURCE_ROOT,
    assert_error_exit,
    assert_success,
    run_command,
    run_expecting_error,
    run_toroid,
)

TRANSPOSE = [BUILD / "toroid", "transpose", "a.npy", "-o", "b.npy"]
GRAVITY = [BUILD / "toroid-gravity", "forward", "--example", "4", "-o", "b.npy"]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="chown needs root")


@pytest.fixture(scope="module")
def shim(tmp_path_factory: pytest.TempPathFactory) -> Path:
    library = tmp_path_factory.mktemp("shim") / "file_system.so"
    flags = ["-std=gnu23", "-D_GNU_SOURCE", "-shared", "-fPIC"]
    assert_success(
        run_command("cc", *flags, SOURCE_ROOT / "tests/support/shims/file_system.c", "-o", library)
    )
    return library


@pytest.fixture(autouse=True)
def create_files(tmp_path: Path) -> None:
    np.save(tmp_path / "a.npy", np.eye(4))
    np.save(tmp_path / "b.npy", np.ones((4, 4)))


def read_directory() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def run_with_shim(shim: Path, *command: object, ranks: int = 0, **settings: object) -> Result:
    variables = [f"SHIM_{name.upper()}={value}" for name, value in settings.items()]
    # A shell starts a background job with SIGINT ignored.
    return run_command(
        "env", "--default-signal=INT", f"LD_PRELOAD={shim}", *variables, *command, ranks=ranks
    )


@pytest.mark.parametrize(
    "arguments, trace_path, conflict",
    [
        ("transpose a.npy -o c.npy", "symbolic", "the input 'a.npy'"),
        ("multiply a.npy b.npy -o c.npy", "hard", "the input 'b.npy'"),
        ("multiply a.npy a.npy --add b.npy -o c.npy", "b.npy", "--add 'b.npy'"),
        ("transpose a.npy -o c.npy", "directory/./c.npy", "-o 'c.npy'"),
    ],
)
def test_trace_option_naming_another_argument(
    arguments: str, trace_path: str, conflict: str
) -> None:
    Path("symbolic").symlink_to("a.npy")
    Path("hard").hardlink_to("b.npy")
    Path("directory").symlink_to(".")
    before = read_directory()
    message = f"--trace '{trace_path}' is the same file as {conflict}"
    run_expecting_error(f"{arguments} --trace {trace_path}", message, ranks=2)
    assert read_directory() == before


@pytest.mark.parametrize("trace_path", ["./a.npy", "./c.npy"])
def test_trace_variable_naming_an_argument(trace_path: str) -> None:
    before = read_directory()
    result = run_command(
        *TRANSPOSE[:-1], "c.npy", ranks=2, environment={"TOROID_TRACE": trace_path}
    )
    assert_error_exit(result, "is the same file as")
    assert "TOROID_TRACE" in result.stderr and read_directory() == before


def test_trace_variable_is_checked_before_other_errors() -> None:
    before = read_directory()
    command = [BUILD / "toroid", "multiply", "absent.npy", "b.npy", "-o", "c.npy"]
    assert_error_exit(
        run_command(*command, environment={"TOROID_TRACE": "b.npy"}), "TOROID_TRACE 'b.npy'"
    )
    assert read_directory() == before


def test_report_never_replaces_its_input() -> None:
    run_toroid("transpose a.npy -o c.npy --trace trace.html", ranks=0)
    Path("fxt").mkdir()
    Path("fxt/tasks.rec").symlink_to("../trace.html")
    before = read_directory()
    run_expecting_error(
        "report trace.html -o ./trace.html", "same file as the input 'trace.html'", ranks=0
    )
    run_expecting_error(
        "report fxt -o trace.html", "same file as the input 'fxt/tasks.rec'", ranks=0
    )
    assert read_directory() == before


@needs_root
@pytest.mark.parametrize("command", [TRANSPOSE, GRAVITY], ids=["library", "command"])
def test_replaced_file_keeps_owner_group_and_mode(command: list[object]) -> None:
    os.chown("b.npy", 1234, 2345)
    os.chmod("b.npy", 0o2654)
    before = os.stat("b.npy")
    assert_success(run_command(*command))
    after = os.stat("b.npy")
    assert after.st_ino != before.st_ino
    assert (after.st_uid, after.st_gid, after.st_mode) == (1234, 2345, before.st_mode)


@needs_root
@pytest.mark.parametrize("groups, group, mode", [("2345", 2345, 0o664), ("1", 0, 0o644)])
def test_replacement_without_chown_capability(groups: str, group: int, mode: int) -> None:
    os.chown("b.npy", 1234, 2345)
    os.chmod("b.npy", 0o664)
    assert_success(
        run_command("setpriv", "--bounding-set=-chown", f"--groups={groups}", *TRANSPOSE)
    )
    after = os.stat("b.npy")
    assert (after.st_uid, after.st_gid, after.st_mode & 0o777) == (0, group, mode)


def test_replaced_file_keeps_its_acl() -> None:
    # Tag, permissions and ID: the owner, one named user, the group, the mask and the others.
    entries = [(1, 6, -1), (2, 6, os.getuid()), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr("b.npy", "system.posix_acl_access", acl)
    except OSError:
        pytest.skip("the file system has no ACLs")
    assert_success(run_command(*TRANSPOSE))
    assert os.getxattr("b.npy", "system.posix_acl_access") == acl


def test_every_rank_syncs_before_the_rename_on_nfs(shim: Path) -> None:
    assert_success(run_with_shim(shim, *TRANSPOSE[:-1], "new.npy", ranks=3, log="log"))
    events = Path("log").read_text().splitlines()
    assert set(events[:-2]) == {f"{rank} fsync-file" for rank in range(3)}
    assert events[-2:] == ["0 rename", "0 fsync-directory"]
    assert np.array_equal(np.load("new.npy"), np.eye(4))


def test_fsync_error_on_one_rank_keeps_the_old_file(shim: Path) -> None:
    before = read_directory()
    result = run_with_shim(shim, *TRANSPOSE, ranks=2, rank=1, fsync_error=1)
    assert_error_exit(result, "b.npy: cannot write: Input/output error")
    assert read_directory() == before


@pytest.mark.parametrize(
    "command, ranks, signal_number",
    [
        (TRANSPOSE, 0, signal.SIGTERM),
        (TRANSPOSE, 2, signal.SIGTERM),
        ([*TRANSPOSE, "--trace", "trace.json"], 0, signal.SIGINT),
        (GRAVITY, 0, signal.SIGTERM),
    ],
    ids=["matrix", "second-rank", "trace", "table"],
)
def test_signal_during_a_write_leaves_no_temporary_file(
    shim: Path, command: list[object], ranks: int, signal_number: int
) -> None:
    before = read_directory()
    rank = max(ranks - 1, 0)
    result = run_with_shim(shim, *command, ranks=ranks, rank=rank, signal=int(signal_number))
    assert result.returncode in (-signal_number, 128 + signal_number)
    assert read_directory() == before


def test_ignored_signal_does_not_interrupt_a_write(shim: Path) -> None:
    assert_success(run_with_shim(shim, "nohup", *TRANSPOSE, signal=int(signal.SIGHUP)))
    assert np.array_equal(np.load("b.npy"), np.eye(4))


def test_ranks_in_separate_pid_namespaces() -> None:
    isolate = ["unshare", "--pid", "--fork", "--mount-proc"]
    if run_command(*isolate, "true").returncode != 0:
        pytest.skip("PID namespaces are not permitted")
    # Open MPI's shared-memory transport crashes if two ranks have the same PID.
    settings = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    assert_success(run_command(*isolate, *TRANSPOSE, ranks=2, environment=settings))
    assert np.array_equal(np.load("b.npy"), np.eye(4))
