"""Traces of real runs."""

import json
import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy
import pytest
from process import (
    BUILD,
    SANITIZED_BUILD,
    SOURCE_ROOT,
    assert_success,
    get_drop_in_path,
    run_command,
    run_expecting_error,
    run_mpi_case,
    run_toroid,
)

Json = dict[str, Any]
# The low nominal rate makes the estimated time too long for the inline executor.
TASK_BENCHMARK = "bench gemm --size 384 --repeat 1 --rank-gflops 0.1"
FXT_SCRIPT = SOURCE_ROOT / "frontends/report/toroid-fxt"


def read_events(category: str, path: str = "t.json") -> list[Json]:
    return [e for e in json.loads(Path(path).read_text())["traceEvents"] if e["cat"] == category]


def compute_metrics(options: str = "t.json") -> Any:
    return json.loads(run_toroid(f"report {options} --json", ranks=0))


def get_end_time(event: Json) -> float:
    return float(round(event["ts"] + event["dur"], 3))


def assert_well_formed() -> None:
    """Slices on a track do not overlap, and each flow links a send to its arrival."""
    tracks = defaultdict(list)
    for event in read_events("task") + read_events("transfer"):
        tracks[event["pid"], event["tid"]].append(event)
    for track in tracks.values():
        assert all(0 <= get_end_time(x) <= y["ts"] for x, y in zip(track, track[1:]))
    flows = read_events("flow")
    assert len({flow["id"] for flow in flows}) * 2 == len(flows)
    assert [(f["ph"], f["pid"], f["ts"]) for f in flows] == [
        point
        for e in read_events("transfer")
        for point in (("s", e["args"]["from"], e["ts"]), ("f", e["args"]["to"], get_end_time(e)))
    ]


@pytest.mark.parametrize(
    "options, torus, ranks",
    [
        ("gemm --size 384 --rank-gflops 0.1 --method summa", "2x2", 4),
        ("gemm --size 384 --rank-gflops 0.1 --method cannon", "2x3", 6),
        ("gemm --size 96 --block 8 --method stationary-a", "1x4", 4),
        ("transpose --size 300 --block 7", "2x3", 6),
    ],
)
def test_trace_has_the_plans_bytes_and_flops(options: str, torus: str, ranks: int) -> None:
    run_toroid(f"bench {options} --torus {torus} --repeat 2 --trace t.json", ranks)
    assert_well_formed()
    plan = json.loads(run_toroid(f"plan {options} --torus {torus} --json", ranks=0))
    assert compute_metrics()["busiest_link_bytes"] == 2 * plan["busiest_link_bytes"]
    tasks = [event["args"] for event in read_events("task")]
    assert {task["operation"] for task in tasks} == {1, 2}
    assert all(re.fullmatch(r"cpu\d+", task["worker"]) and task["step"] >= 0 for task in tasks)
    extent = int(options.split()[2])
    flops = sum(task["flops"] for task in tasks if task["kernel"] == "dgemm")
    assert flops == (4 * extent**3 if options.startswith("gemm") else 0)
    assert any(task.get("operand") == "C" and task["tile"] == [0, 0] for task in tasks)


@pytest.mark.parametrize(
    "options, kernel, flop_count",
    [
        ("trsm --method summa", "dsolve", 384**3),
        ("trmm --diag unit --method summa", "dset", 384**3),
        ("herk --precision z --method summa", "zreal", 4 * 384**3),
    ],
)
def test_structured_routine_is_traced(options: str, kernel: str, flop_count: int) -> None:
    options += " --size 384 --block 16 --grid 1x2 --rank-gflops 0.1"
    run_toroid(f"bench {options} --repeat 1 --trace t.json")
    assert_well_formed()
    plan = json.loads(run_toroid(f"plan {options} --json", ranks=0))
    metrics = compute_metrics("t.json -o page.html")
    assert metrics["busiest_link_bytes"] == plan["busiest_link_bytes"]
    assert metrics["methods"] == ["summa"] and f'"{kernel}"' in Path("page.html").read_text()
    tasks = [event["args"] for event in read_events("task")]
    assert sum(task["flops"] for task in tasks) == pytest.approx(flop_count, rel=0.1)


@pytest.mark.parametrize("options", ["gemv --size 1500", "normal --size 700", "gemm --size 20"])
def test_inline_calls_are_traced(options: str) -> None:
    run_toroid(f"bench {options} --repeat 5 --trace t.json", ranks=0)
    assert_well_formed()
    metrics = compute_metrics()
    assert 0 < metrics["computing_seconds"] <= metrics["seconds"]
    assert metrics["hidden_fraction"] is None and read_events("task")[0]["args"]["inline"]


@pytest.mark.parametrize("method", ["summa", "cannon", "sd-cannon"])
def test_overlap_off_serializes_gemms_and_transfers(method: str) -> None:
    run_toroid(f"{TASK_BENCHMARK} --method {method} --overlap off --trace t.json", ranks=4)
    gemms = [event for event in read_events("task") if event["name"] == "dgemm"]
    transfers = read_events("transfer")
    assert gemms and transfers
    assert not [
        (gemm, transfer)
        for gemm in gemms
        for transfer in transfers
        if transfer["args"]["to"] == gemm["pid"]
        and min(get_end_time(gemm), get_end_time(transfer)) - max(gemm["ts"], transfer["ts"]) > 1
    ]


def test_clock_offsets_are_corrected() -> None:
    shifted = ["unshare", "--user", "--map-root-user", "--time", "--monotonic", "5000"]
    if run_command(*shifted, "true").returncode != 0:
        pytest.skip("needs time namespaces")
    options = [BUILD / "toroid", *TASK_BENCHMARK.split(), "--trace", "t.json"]
    tcp = {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    assert_success(
        run_command(*options, ":", "-n", 1, *shifted, *options, ranks=1, environment=tcp)
    )
    assert {event["pid"] for event in read_events("task")} == {0, 1}
    assert max(map(get_end_time, read_events("task"))) < 240e6


def test_trace_excludes_file_io() -> None:
    numpy.save("a.npy", numpy.ones((70, 70)))
    options = "multiply a.npy a.npy -o c.npy --trace t.json".split()
    assert_success(
        run_command(BUILD / "toroid", *options, ranks=3, environment={"TOROID_TRACE": "u.json"})
    )
    assert len({event["args"]["operation"] for event in read_events("task")}) == 1
    assert not Path("u.json").exists()
    run_expecting_error(
        "multiply a.npy a.npy -o d.npy --trace absent/t.json", "absent/t.json: cannot create"
    )


def test_drop_in_is_traced_through_the_environment() -> None:
    library = f"LD_PRELOAD={get_drop_in_path()}"
    settings = {"TOROID_SCALAPACK": "always", "TOROID_TRACE": "t.json", "TOROID_OVERLAP": "off"}
    command = ["-x", library, BUILD / "tests/mpi/scalapack/caller", "init", "multiply", "finalize"]
    assert_success(run_command(*command, ranks=2, environment=settings))
    assert compute_metrics()["received_bytes"] > 0
    result = run_command(
        *command, ranks=2, environment={**settings, "TOROID_TRACE": "absent/t.json"}
    )
    assert result.returncode == 0 and result.stderr.count("absent/t.json: cannot create") == 1


@pytest.mark.parametrize("build", [BUILD, SANITIZED_BUILD], ids=["plain", "sanitized"])
def test_api_traces_contexts_on_subsets(build: Path) -> None:
    run_mpi_case("traces_span_contexts", 4, build=build)
    assert_well_formed()
    arguments = [event["args"] for event in read_events("transfer")]
    sent = Counter((a["from"], a["to"], a["bytes"]) for a in arguments)
    assert sent == {(rank, rank ^ 1, 128): 2 for rank in range(4)}
    assert compute_metrics()["torus"] is None


def test_full_trace_is_marked_truncated() -> None:
    assert_success(
        run_command(BUILD / "tests/mpi/cases", "truncated_trace_keeps_first_events", ranks=2)
    )
    metrics = compute_metrics()
    assert metrics["cut_short"] and 1 << 18 < metrics["events"] < 1 << 20
    Path("t.json").unlink()


@pytest.mark.skipif(not shutil.which("starpu_fxt_tool"), reason="needs a StarPU with FxT")
def test_fxt_matches_the_builtin_trace() -> None:
    options = "bench gemm --size 1024 --repeat 2 --trace t.json".split()
    assert_success(run_command(FXT_SCRIPT, "fxt", "mpirun", "-n", 2, BUILD / "toroid", *options))
    fxt, builtin = compute_metrics("fxt t.json")["traces"]
    assert (fxt["events"], fxt["links"]) == (builtin["events"], builtin["links"])
    assert fxt["computing_seconds"] == pytest.approx(builtin["computing_seconds"], rel=0.25)
    dump = assert_success(run_command("pj_dump", "--user-defined", "fxt/paje.trace"))
    gemms = re.findall(r'^State, ._CPU\d+, Worker State,.* "?toroid_dgemm"?, \d.*', dump, re.M)
    assert len(gemms) * 2 == 3 * sum(e["name"] == "dgemm" for e in read_events("task"))
    assert len(re.findall(r"^Link, .*MPI communication", dump, re.M)) * 2 == 3 * len(
        read_events("transfer")
    )
    tasks = Path("fxt/tasks.rec").read_text()
    assert "\nGFlop: " in tasks and "\nIteration: 2 1\n" in tasks
    assert "\nCoordinates: 0 0" in Path("fxt/data.rec").read_text()
    assert "is not empty" in run_command(FXT_SCRIPT, "fxt", "true").stderr
