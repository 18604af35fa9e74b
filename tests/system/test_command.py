"""The toroid command: its results, reports and errors."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from process import (
    BUILD,
    Result,
    SANITIZED_BUILD,
    assert_error_exit,
    assert_success,
    build_command_line,
    run_command,
    run_expecting_error,
    run_mpi_case,
    run_toroid,
)
from test_files import REAL, random_array


@pytest.mark.parametrize(
    "types, options, ranks",
    [
        (("f8", "f8", "f8"), "--block 7", 0),
        (("f4", "f4", "f4"), "--block 1 --grid 3x1", 3),
        (("f4", "i4", "f4"), "--torus 2x2", 4),
        (("c8", "f4", "f4"), "--method summa --block 1000", 2),
        (("c8", "f8", "c8"), "--block 5 --torus 3x1x2 --grid 2x3", 6),
        (("f8", "c16", "f4"), "--block 8", 9),
    ],
)
def test_multiply_agrees_with_numpy(types: tuple[str, str, str], options: str, ranks: int) -> None:
    a, b, c = (random_array(m, n, t) for m, n, t in zip((90, 50, 70), (70, 90, 50), types))
    for name, array in zip("abc", (a, b, c)):
        np.save(f"{name}.npy", array)
    output = run_toroid(
        "multiply a.npy b.npy --trans-a C --trans-b t --alpha -1.5 --beta 2 --add c.npy "
        f"-o c.npy --check {options}",
        ranks,
    )
    pattern = r"[sdcz]gemm 70x50x90 on a \dx\d grid: [a-z-]+, \S+ s, \S+ Gflop/s, check passed .*\n"
    assert re.fullmatch(pattern, output)
    dtype = np.result_type(a, b, c)
    expected = -1.5 * (a.conj().T.astype(dtype) @ b.T) + 2 * c
    actual = np.load("c.npy")
    assert actual.dtype == expected.dtype
    assert abs(actual - expected).max() <= 90 * np.finfo(actual.dtype).eps * abs(expected).max()


def test_complex_alpha_makes_the_result_complex_sanitized() -> None:
    np.save("a.npy", np.eye(3, dtype="f4"))
    run_toroid("multiply a.npy a.npy --alpha 1-2i -o c.npy --check", build=SANITIZED_BUILD)
    actual = np.load("c.npy")
    assert actual.dtype == "c8" and np.array_equal(actual, (1 - 2j) * np.eye(3))


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_check_fails_on_non_finite_values(value: float) -> None:
    np.save("a.npy", np.diag([1, 2, value]))
    run_expecting_error("multiply a.npy a.npy -o c.npy --check --block 1", "the check failed")
    assert not Path("c.npy").exists()


def test_check_ignores_an_addend_that_is_not_read() -> None:
    np.save("a.npy", np.eye(2))
    np.save("nan.npy", np.full((2, 2), np.nan))
    assert "check passed" in run_toroid("multiply a.npy a.npy --add nan.npy --beta 0 --check")


@pytest.mark.parametrize("value, k", [(0.1, 300000), (1e-25, 100), (0.0, 5)])
def test_check_accepts_worst_case_rounding_error(value: float, k: int) -> None:
    np.save("a.npy", np.full((3, k), value, "f4"))
    assert "check passed" in run_toroid("multiply a.npy a.npy --trans-b T --check")


def build_faulty_blas(statement: str) -> dict[str, str]:
    """Returns the environment that preloads a BLAS that runs `statement` before each sgemm."""
    Path("blas.c").write_text(
        """#include <cblas.h>
        #include <unistd.h>
        char *openblas_get_corename(void) { return "faulty"; }
        void cblas_sgemm(enum CBLAS_ORDER o, enum CBLAS_TRANSPOSE ta, enum CBLAS_TRANSPOSE tb,
            int m, int n, int k, float alpha, const float *a, int lda, const float *b, int ldb,
            float beta, float *c, int ldc) {
            void sgemm_(...);
            STATEMENT;
            sgemm_("N", "N", &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc);
        }"""
    )
    args = "cc -shared -fPIC blas.c -o blas.so -lopenblas".split()
    assert_success(run_command(*args, f"-DSTATEMENT={statement}"))
    return {"LD_PRELOAD": str(Path("blas.so").resolve())}


def test_check_detects_a_faulty_blas() -> None:
    environment = build_faulty_blas("k--")
    result = run_command(
        BUILD / "toroid", *"bench gemm --size 300 --precision s".split(), environment=environment
    )
    assert result.returncode == 1 and "the check failed: the error is" in result.stderr


@pytest.mark.parametrize("precision", "sdcz")
def test_bench_reports_json(precision: str) -> None:
    args = f"bench gemm --size 130x70x900 --trans-a C --beta 2 --precision {precision} --json"
    args += " --method cannon"
    report = json.loads(run_toroid(args, ranks=4))
    assert (report["method"], report["grid"], report["k"]) == ("cannon", [2, 2], 900)
    assert report["seconds"] > 0 and 0 < report["error"] < (1e-6 if precision in "sc" else 1e-15)


def test_plan_ranks_the_methods() -> None:
    report = json.loads(run_toroid("plan gemm --size 2304 --torus 3x3 --json", ranks=0))
    candidates = {candidate["method"]: candidate for candidate in report["ranking"]}
    block = 768 * 768 * 8
    link_bytes = [
        candidates[name]["busiest_link_bytes"] for name in ("summa", "sd-cannon", "cannon")
    ]
    assert report["method"] == "summa" and link_bytes == [block, 2 * block, 3 * block]
    assert "same matrix" in candidates["symmetric"]["refusal"]
    table = run_toroid("plan gemm --size 99999 --torus 16x16x16 --same-array --trans-b T", ranks=2)
    assert table.count("busiest link") == 1 and "the nearest is 16x16x4x4" in table


def test_bench_matches_plan() -> None:
    for size in ("2000x8x2000", "8x2000x2000", "500x500x3000 --same-array --trans-b C"):
        args = f"gemm --size {size} --grid 2x2 --memory-limit 4M --json"
        plan, report = (
            json.loads(run_toroid(f"{command} {args}", 4)) for command in ("plan", "bench")
        )
        assert report["method"] == plan["method"] != "summa"
        assert report["workspace_bytes"] <= plan["workspace_bytes"] <= 4 << 20


def test_planner_errors() -> None:
    run_expecting_error(
        "bench gemm --size 99 --method sd-cannon", "equal length; the nearest is 1x1"
    )
    run_expecting_error(
        "plan gemm --size 99999999999 --torus 2x2", "the most that can be planned", ranks=0
    )
    run_expecting_error(
        "plan gemm --size 9 --torus 99x100 --method cannon", "the nearest is 99x99", ranks=0
    )
    run_expecting_error("bench gemm --size 99 --method symmetric", "the same matrix")
    run_expecting_error("bench gemm --size 99 --memory-limit 1K", "the least that would do is")


def test_single_precision_rejects_out_of_range_values() -> None:
    np.save("a.npy", np.full((2, 2), 1e300))
    run_expecting_error(
        "multiply a.npy a.npy -o c.npy --precision s", "a.npy: holds a value too large"
    )
    run_expecting_error("bench gemm --size 2 --precision s --alpha 1e50", "alpha is 1e+50")


def test_empty_matrices_of_huge_extent() -> None:
    assert "check passed" in run_toroid("bench gemm --size 100000000000000x0x0")


def test_info_divides_cores_among_ranks() -> None:
    singleton, one_rank, many_ranks = (json.loads(run_toroid("info --json", n)) for n in (0, 1, 9))
    assert (
        singleton["workers"]
        == one_rank["workers"]
        == min(singleton["host_cores"], singleton["worker_limit"])
    )
    assert many_ranks["grid"] == [3, 3]
    assert many_ranks["workers"] <= max(1, singleton["host_cores"] // 9)
    bound = assert_success(
        run_command("--bind-to", "core", BUILD / "toroid", "info", "--json", ranks=1)
    )
    assert json.loads(bound)["workers"] == 1
    assert f"OpenBLAS  {singleton['blas_kernel']} kernel" in run_toroid("info")


def test_unbound_ranks_do_not_oversubscribe_cores() -> None:
    unbound = ["--bind-to", "none"]
    info = json.loads(
        assert_success(run_command(*unbound, BUILD / "toroid", "info", "--json", ranks=2))
    )
    assert info["workers"] == min(max(1, info["host_cores"] // 2), info["worker_limit"])
    run_mpi_case("process_state_is_preserved", 2, {"OMPI_MCA_hwloc_base_binding_policy": "none"})


@pytest.mark.parametrize("ranks", [0, 3])
def test_help_and_version_print_once(ranks: int) -> None:
    assert run_toroid("--help", ranks).count("Usage") == 1
    assert "--trans-a" in run_toroid("multiply -h", ranks)
    assert re.fullmatch(r"toroid \d+\.\d+\.\d+\n", run_toroid("--version", ranks))


@pytest.mark.parametrize(
    "args, message",
    [
        ("", "no command"),
        ("divide", "'divide' is not a command"),
        ("multiply a.npy -o c.npy", "too few arguments for 'toroid multiply A B -o C': got 1"),
        ("multiply a b", "needs -o FILE"),
        ("multiply a b -o", "-o needs a value"),
        ("multiply a b -o c.npy --beta 2", "--beta 2 needs --add"),
        ("multiply a b -o c.npy --alpha 1,5", "--alpha '1,5' is not valid"),
        ("multiply a b -o c.npy --block 0", "--block '0' is not valid"),
        ("multiply a b -o c.npy --size 3", "--size does not apply"),
        ("info --fast", "--fast is not an option"),
        ("bench gemm --size 3x3", "bench gemm needs --size MxNxK, not 3x3"),
        ("bench transpose --size 3x3x3", "bench transpose needs --size MxN"),
        ("bench invert --size 3", "'invert' is not an operation"),
        ("bench gemm --size 3 --method mesh", "--method mesh does not apply to gemm"),
        ("bench redistribute --size 3 --conjugate", "--conjugate does not apply to redistribute"),
        ("bench transpose --size 3x4 --in-place", "--in-place needs a square --size, not 3x4"),
        ("bench transpose --size 3 --in-place --to-block 2", "--to-block 2 does not apply"),
        ("bench normal --size 3 --shift 1+2i --precision d", "--shift 1+2i is complex, but"),
        ("bench gemm --size 3 --beta 2i --precision s", "--beta 2i is complex, but --precision s"),
        ("info --processor zen3,l3=8", "--processor has 'l3=8'; expected KEY=VALUE"),
        ("transpose a.npy", "transpose needs -o FILE"),
        ("transpose a.npy -o b.npy --method summa", "use one of auto, direct, alltoall"),
        ("bench gemm --size 99999999999999999999", "is not valid"),
        ("bench gemm --size 9 --grid 2x2", "--grid 2x2 does not fit 1 rank"),
        ("bench gemm --size 9 --torus 2x2", "--torus of 4 nodes (2x2) does not fit 1 rank"),
        ("bench gemm --size 9 --method magic", "--method 'magic' is unknown"),
    ],
)
def test_usage_error(args: str, message: str) -> None:
    run_expecting_error(args, message, status=2, ranks=0)


def test_errors_under_mpirun() -> None:
    np.save("a.npy", np.ones((2, 3), "c8"))
    run_expecting_error("info --fast", "--fast is not an option", status=2)
    run_expecting_error("info --grid 2x2", "--grid 2x2 does not fit 3 ranks", status=2)
    run_expecting_error(
        "multiply a.npy a.npy -o c.npy", "do not match: a.npy is 2x3 but a.npy is 2x3"
    )
    run_expecting_error(
        "multiply a.npy a.npy --trans-a T --add a.npy -o c.npy", "--add a.npy is 2x3 but"
    )
    run_expecting_error(
        "multiply a.npy a.npy --trans-a T --precision d -o c.npy", "a.npy: is complex"
    )
    run_expecting_error("bench gemm --size 5000000", "--size: a 5000000x5000000 matrix needs")


@pytest.mark.parametrize(
    "first, second, message",
    [
        (
            "toroid --version",
            "toroid bench gemm --size 9",
            "rank 0 has 'toroid --version' and rank 1 has 'toroid bench gemm --size 9'",
        ),
        ("toroid info", "toroid info --fast", "rank 1: --fast is not an option"),
        ("toroid bench gemm --size 9", "toroid bench gemm --size 9 --repeat 1", "--repeat 1'"),
        ("toroid info", "toroid-gravity invert --example 4", "rank 1 has 'toroid-gravity invert"),
    ],
)
def test_ranks_with_different_command_lines_fail(first: str, second: str, message: str) -> None:
    assert_error_exit(run_mpmd(first, second), message, status=2)


def test_ranks_may_differ_in_devices_and_in_the_spelling_of_options() -> None:
    np.save("a.npy", np.eye(2))
    result = run_mpmd(
        "toroid transpose a.npy -o b.npy --check --devices cpu",
        "toroid --che --output=b.npy transpose a.npy",
    )
    assert "check passed" in assert_success(result)


def run_mpmd(first: str, second: str) -> Result:
    """Runs two command lines as ranks 0 and 1 of one job."""
    commands = [[BUILD / program, *rest] for program, *rest in (first.split(), second.split())]
    return run_command(*commands[0], ":", "-n", 1, *commands[1], ranks=1)


def test_trace_of_a_failing_command_does_not_replace_its_input() -> None:
    np.save("a.npy", np.eye(2))
    args = "transpose a.npy -o b.npy --grid 2x2".split()
    result = run_command(BUILD / "toroid", *args, environment={"TOROID_TRACE": "a.npy"})
    assert_error_exit(result, "TOROID_TRACE 'a.npy' is the same file as the input 'a.npy'")
    assert np.array_equal(np.load("a.npy"), np.eye(2))


def test_every_rank_exits_with_the_failure() -> None:
    Path("a.mtx").write_text(REAL + "2 2 3\n1 1 1\n2 2 1\n2 1 x\n")
    script = '"$0" multiply a.mtx a.mtx -o c.npy; echo $?'
    assert assert_success(run_command("sh", "-c", script, BUILD / "toroid", ranks=3)) == "1\n" * 3


@pytest.mark.parametrize("home", [[], ["HOME=/proc/none"]], ids=["absent", "unwritable"])
def test_needs_no_home_directory_and_leaves_no_files(home: list[str]) -> None:
    command = ["env", "-u", "HOME", *home, f"TMPDIR={Path.cwd()}", BUILD / "toroid"]
    assert "check passed" in assert_success(
        run_command(*command, "bench", "gemm", "--size", 50, ranks=2)
    )
    assert not list(Path().iterdir())


def test_existing_starpu_calibration_is_not_modified() -> None:
    bus_dir = Path(".starpu/sampling/bus")
    bus_dir.mkdir(parents=True)
    config = bus_dir / f"{os.uname().nodename.split('.')[0]}.config"
    config.write_text("99 # Number of CPUs\n")
    assert_success(run_command("env", f"HOME={Path.cwd()}", BUILD / "toroid", "info"))
    assert list(bus_dir.iterdir()) == [config] and config.read_text() == "99 # Number of CPUs\n"


def test_progress_bar_shows_on_a_terminal_only() -> None:
    np.save("a.npy", np.ones((2200, 2200), "f4"))
    preload = (
        "LD_PRELOAD=" + build_faulty_blas("static int calls; sleep(2 * !calls++)")["LD_PRELOAD"]
    )
    command = ["-x", preload, BUILD / "toroid", "multiply", "a.npy", "a.npy", "--check"]
    master_fd, tty_fd = pty.openpty()
    with subprocess.Popen(
        build_command_line(command, 1),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=tty_fd,
    ) as on_terminal:
        on_pipe = run_command(*command, ranks=1)
        assert on_terminal.wait() == 0
    os.write(tty_fd, b"end")
    assert re.search(rb"\r\[#* *\] +\d+%", os.read(master_fd, 1 << 16))
    assert "check passed" in assert_success(on_pipe) and on_pipe.stderr == ""


@pytest.mark.parametrize("devices", ["cuda", "cpu+cuda"])
def test_error_names_the_missing_device(devices: str) -> None:
    no_devices = {"CUDA_VISIBLE_DEVICES": ""}
    result = run_command(
        BUILD / "toroid", "info", "--devices", devices, ranks=2, environment=no_devices
    )
    assert_error_exit(result, "CUDA")
    run_expecting_error("info --devices gpu", "use one of auto, cpu, cuda", status=2)


def test_killed_rank_terminates_the_job_and_leaves_no_output() -> None:
    # Subnormal numbers are slow to write, which leaves time for the kill.
    np.save("a.npy", 1e-310 * np.random.default_rng(1).random((1500, 1500)))
    Path("b.mtx").write_text("old")
    args = [BUILD / "toroid", "transpose", "a.npy", "-o", "b.mtx"]
    shell = ["sh", "-c", 'echo $$ >"pid$OMPI_COMM_WORLD_RANK"; exec "$@"', "-", *args]
    with subprocess.Popen(build_command_line(shell, 2), stderr=subprocess.DEVNULL) as job:
        pid = ""
        while job.poll() is None and not is_writing(pid):
            pid = Path("pid1").read_text().strip() if Path("pid1").exists() else ""
        os.kill(int(pid), signal.SIGKILL)
        assert job.wait() not in (0, 124)
    assert sorted(os.listdir()) == ["a.npy", "b.mtx", "pid0", "pid1"]
    assert Path("b.mtx").read_text() == "old"


def is_writing(pid: str) -> bool:
    try:
        files = list(Path(f"/proc/{pid}/fd").iterdir())
        return any("/.toroid-" in os.readlink(file) and file.stat().st_size for file in files)
    except OSError:
        return False
