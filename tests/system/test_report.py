"""toroid report, on constructed traces whose metrics are known."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import pytest
from process import (
    BUILD,
    SANITIZED_BUILD,
    SOURCE_ROOT,
    assert_success,
    run_command,
    run_expecting_error,
    run_toroid,
)

Json = dict[str, Any]
MICROSECONDS_PER_SECOND = 1e6


def make_task(
    rank: int, begin: float, end: float, worker: str = "cpu0", operation: int = 0
) -> Json:
    arguments = {"worker": worker, "operation": operation, "method": "summa"}
    interval = {
        "ts": begin * MICROSECONDS_PER_SECOND,
        "dur": (end - begin) * MICROSECONDS_PER_SECOND,
    }
    return {"ph": "X", "cat": "task", "name": "dgemm", "pid": rank, **interval, "args": arguments}


def make_transfer(source: int, target: int, begin: float, end: float, size: int = 800) -> Json:
    arguments = {"from": source, "to": target, "bytes": size}
    return {**make_task(source, begin, end), "cat": "transfer", "name": "send", "args": arguments}


def encode_trace(events: list[Json], ranks: int = 2, **header: object) -> str:
    other = {"writer": "toroid", "format": 1, "ranks": ranks, **header}
    return json.dumps({"otherData": other, "traceEvents": events})


def compute_metrics(text: str, options: str = "") -> Any:
    Path("t.json").write_text(text)
    return json.loads(run_toroid(f"report t.json --json {options}", ranks=0))


def get_times(metrics: Json) -> list[float]:
    names = ["computing", "waiting", "other_idle", "communicating"]
    return [round(metrics[f"{name}_seconds"], 6) for name in names]


def get_link_loads(metrics: Json) -> dict[tuple[int, int], int]:
    return {(link["from"], link["to"]): link["bytes"] for link in metrics["links"]}


# Computation overlaps 3 of 4 s of concurrent transfers on rank 0, and 0 of 2 s on rank 1.
EVENTS = [
    make_transfer(1, 0, 0, 3),
    make_transfer(1, 0, 2, 4, 200),
    make_task(0, 1, 10),
    make_transfer(0, 1, 0, 2),
    make_task(1, 2, 5),
]


def assert_expected_metrics(metrics: Json) -> None:
    assert [get_times(rank) for rank in metrics["by_rank"]] == [[9, 1, 0, 4], [3, 2, 5, 2]]
    assert [rank["hidden_fraction"] for rank in metrics["by_rank"]] == [0.75, 0]
    assert (metrics["seconds"], get_times(metrics)) == (10, [6, 1.5, 2.5, 3])
    assert (metrics["hidden_fraction"], metrics["imbalance"]) == (0.5, 0.5)
    assert (get_link_loads(metrics), metrics["busiest_link_bytes"]) == (
        {(0, 1): 800, (1, 0): 1000},
        1000,
    )


def test_reference_metrics() -> None:
    assert_expected_metrics(compute_metrics(encode_trace(EVENTS)))
    table = run_toroid("report t.json", ranks=2)
    assert re.search(r"all +6 s +1.5 s +2.5 s +3 s +50% ", table) and table.count("limited") == 1


def test_reformatted_trace_has_the_same_metrics() -> None:
    other = {"ph": "C", "name": "counter", "ts": 0}
    text = json.dumps(json.loads(encode_trace([other, *EVENTS[::-1]])), indent=2, sort_keys=True)
    assert_expected_metrics(compute_metrics("\ufeff" + text.replace("\n", "\r\n") + "\r\n"))


def test_trace_from_release_0_3_2_is_read_completely() -> None:
    text = (SOURCE_ROOT / "tests/system/data/release-0.3.2.json").read_text()
    metrics = compute_metrics(text, "-o page.html")
    assert (metrics["ranks"], metrics["torus"], metrics["methods"]) == (4, [2, 2], ["summa"])
    assert metrics["events"] == 24 + 20 and not metrics["cut_short"]
    events = json.loads(text)["traceEvents"]
    expected_loads: Counter[tuple[int, int]] = Counter()
    for arguments in (event["args"] for event in events if event["cat"] == "transfer"):
        expected_loads[arguments["from"], arguments["to"]] += arguments["bytes"]
    assert get_link_loads(metrics) == expected_loads
    task_seconds = sum(e["dur"] for e in events if e["cat"] == "task") / MICROSECONDS_PER_SECOND
    assert metrics["computing_seconds"] == pytest.approx(task_seconds / 4, rel=1e-5)
    assert '"dgemm"' in Path("page.html").read_text()


def test_page_has_the_color_of_every_kernel() -> None:
    table = (SOURCE_ROOT / "algos/schedule/kernel.c").read_text()
    colors = re.findall(r'NAMES\("(\w+)"\).*?\.color = 0x(\w+)', table, re.S)
    compute_metrics(encode_trace(EVENTS), "-o page.html")
    assert colors and colors == re.findall(r"(\w+): '#(\w+)'", Path("page.html").read_text())


def test_idle_workers_count_and_time_between_operations_does_not() -> None:
    idle = {"ph": "M", "cat": "worker", "pid": 0, "args": {"name": "cpu1"}}
    events = [
        idle,
        make_task(0, 0, 4),
        make_transfer(1, 0, 0, 2),
        make_task(0, 50, 51, operation=1),
    ]
    metrics = compute_metrics(encode_trace(events))
    assert (metrics["seconds"], get_times(metrics["by_rank"][0])) == (5, [2.5, 1, 1.5, 2])
    assert (metrics["hidden_fraction"], metrics["by_rank"][1]["hidden_fraction"]) == (1, None)


@pytest.mark.parametrize(
    "events, bottleneck, phrase",
    [
        ([make_task(0, 0, 9), make_task(1, 1, 10)], "computation", "busy for 90%"),
        (
            [make_transfer(0, 1, 0, 9), make_transfer(1, 0, 0, 9), make_task(0, 9, 10)],
            "communication",
            "network",
        ),
        (
            [
                make_transfer(0, 1, 0, 4),
                make_transfer(1, 0, 0, 4),
                make_task(0, 4, 10),
                make_task(1, 4, 10),
            ],
            "communication",
            "not hidden",
        ),
        ([make_task(0, 0, 10), make_task(1, 0, 2)], "imbalance", "average one for 60%"),
        ([make_task(0, 0, 1), make_task(1, 9, 10)], "latency", "for 90%"),
    ],
)
def test_bottleneck_and_summary(events: list[Json], bottleneck: str, phrase: str) -> None:
    metrics = compute_metrics(encode_trace(events))
    assert metrics["limit"] == bottleneck and phrase in metrics["verdict"]


def test_messages_load_each_link_of_their_route() -> None:
    events = [make_transfer(0, 5, 0, 1), make_transfer(3, 5, 0, 1, 8)]
    assert get_link_loads(compute_metrics(encode_trace(events, 6))) == {(0, 5): 800, (3, 5): 8}
    assert get_link_loads(compute_metrics(encode_trace(events, 6), "--torus 2x3")) == {
        (0, 3): 800,
        (3, 5): 808,
    }
    permuted = encode_trace(events, 6, torus=[6], rank_at=[0, 1, 3, 5, 2, 4])
    assert get_link_loads(compute_metrics(permuted)) == {(0, 1): 800, (1, 3): 800, (3, 5): 808}
    run_expecting_error("report t.json --torus 2x2", "4 nodes does not fit its 6 ranks", ranks=0)


def write_fxt() -> None:
    """Writes EVENTS in starpu_fxt_tool's format (milliseconds), with records to be skipped."""
    tasks = ["Name: toroid_reservation\nMPIRank: 0\n"]
    comms = ["Src: 0\nDst: 0\nSendTime: 1\nRecvTime: 9000\nSize: 1\n"]
    for event in [*EVENTS, make_task(0, -9, -8)]:
        begin, end = event["ts"] / 1e3, (event["ts"] + event["dur"]) / 1e3
        if event["cat"] == "task":
            tasks.append(
                f"Name: toroid_dgemm\nWorkerId: 0\nStartTime: {begin}\nEndTime: {end}\n"
                f"Iteration: 0 3\nMPIRank: {event['pid']}\n"
            )
        else:
            endpoints = "Src: {from}\nDst: {to}\nSize: {bytes}\n".format_map(event["args"])
            comms.append(f"{endpoints}SendTime: {begin}\nRecvTime: {end}\n")
    Path("fxt").mkdir()
    Path("fxt/tasks.rec").write_text("\n".join(tasks) + "\n")
    Path("fxt/comms.rec").write_text("\n".join(comms) + "\n")
    Path("fxt/paje.trace").write_text(
        '1 W T "Worker"\n5 WL P W W Links\n7\t1.0\t0_w0\tW\t0_t7\t0_CPU0\n'
        '7\t1.0\t1_w0\tW\t1_t8\t1_CPU0\n9\t0.0\tprog_event\t0_p\t"toroid_trace_start"\n'
    )


def test_fxt_directory_has_the_same_metrics() -> None:
    write_fxt()
    assert_expected_metrics(json.loads(run_toroid("report fxt --json", ranks=0, build=BUILD)))


@pytest.mark.parametrize("name", ["paje.trace", "tasks.rec", "comms.rec"])
def test_invalid_fxt_directory_is_rejected(name: str) -> None:
    write_fxt()
    path = Path("fxt") / name
    path.write_text(path.read_text()[:-5])
    run_expecting_error("report fxt", f"{name} is truncated", ranks=0)
    path.write_text("foreign\n\n")
    run_expecting_error("report fxt", f"{name} has ", ranks=0)
    path.unlink()
    run_expecting_error("report fxt", f"{name}: No such file", ranks=0)


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "is empty"),
        ("%%MatrixMarket matrix", "not a Toroid trace"),
        ("[]", "not a Toroid trace"),
        (json.dumps({"traceEvents": [{"ph": "X", "ts": 1}]}), "not a Toroid trace"),
        (encode_trace(EVENTS, format=2), "is in format 2"),
        (encode_trace(EVENTS) * 2, "data after the trace"),
        (encode_trace(EVENTS).replace('"ph"', "\nph", 1), "line 2"),
        (encode_trace([]), "no task and no transfer"),
        (encode_trace(EVENTS, 1), '"ranks" is 1'),
        (encode_trace(EVENTS, 1 << 40), "is not from 0 to"),
        (encode_trace([make_task(-1, 0, 1)]), "rank -1"),
        (encode_trace([make_task(0, 2, 1)]), "lasts from 2 s to 1 s"),
        (encode_trace([make_transfer(0, 1, 0, 1, -8)]), "has -8 bytes"),
        (encode_trace(EVENTS, torus=[2], rank_at=[1, 1]), "each rank once"),
    ],
    ids=lambda text: str(text)[:12],
)
def test_invalid_trace_is_rejected(text: str, message: str) -> None:
    Path("t.json").write_text(text)
    run_expecting_error("report t.json -o page.html", message, ranks=0)
    assert not Path("page.html").exists()


def test_trace_truncated_at_any_offset_is_rejected() -> None:
    text = encode_trace(EVENTS[1:3])
    for length in range(1, len(text), 3):
        Path("t.json").write_text(text[:length])
        run_expecting_error("report t.json", "is truncated", ranks=0)


def test_page_never_replaces_a_trace() -> None:
    run_expecting_error("report t.json -o t.json", "must end in .html", status=2, ranks=0)


INJECTION = "</script><img src=x onerror=\"document.title='run'\"><!--\x1b[2J"


def write_page_with_injection(build: Path) -> str:
    event: Json = {**make_task(0, 0, 1, INJECTION), "name": INJECTION}
    event["args"]["method"] = INJECTION
    Path("<b>.json").write_text(encode_trace([event, *EVENTS], torus=[1, 2]))
    write_fxt()
    output = run_toroid("report <b>.json fxt -o page.html", ranks=0, build=build)
    assert "\x1b" not in output + run_toroid("report <b>.json", ranks=0, build=build)
    return Path("page.html").read_text()


def test_page_is_self_contained_and_escaped_sanitized() -> None:
    page = write_page_with_injection(SANITIZED_BUILD)
    assert "<img" not in page and "<b>" not in page and not re.search(r"https?:|href=", page)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_browser_renders_names_as_text() -> None:
    write_page_with_injection(BUILD)
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    page = assert_success(run_command("chromium", *options, "--user-data-dir=profile", "page.html"))
    assert "<title>Toroid overlap report</title>" in page and "<img" not in page
    assert "&lt;/script&gt;&lt;img" in page and ">&lt;b&gt;.json</h2>" in page
    assert page.count("<canvas") == 3 and ">50%</td>" in page and "Metrics for each rank" in page
