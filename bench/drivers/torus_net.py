#!/usr/bin/python3
"""Run an MPI program on an emulated torus: one network namespace per rank, one rate-limited
link per torus edge, dimension-ordered routing. Needs root, iproute2 and Open MPI 4.

    torus_net.py [--links] [--ties-up] SHAPE MBIT [MPIRUN_OPTION ...] PROGRAM [ARG ...]
    torus_net.py 4x4 100 -x LD_PRELOAD=libfoo.so ./prog

Ranks are numbered as by MPI_Cart_create: the last dimension varies fastest. Each rank sees a
host of its own and talks TCP. A ring of length 2 has one link. --links prints the bytes each
directed link carried. A message to the opposite node of an even ring is routed in the positive
direction from even nodes and in the negative from odd ones; with --ties-up always in the positive,
as the planner assumes. No namespace has an external route, and all are removed at exit.
"""
import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile

Node = tuple[int, ...]
PREFIX = f"torus{os.getpid()}"
HEAD = f"{PREFIX}-head"
# mpirun starts its daemons through this in place of ssh.
AGENT = (
    """#!/bin/sh
host=$1; shift
exec ip netns exec %s-$host unshare --uts sh -c "hostname $host; $*"
"""
    % PREFIX
)


def run_batch(tool: str, namespace: str, lines: list[str]) -> None:
    subprocess.run(
        [tool, "-n", namespace, "-b", "-"], input="\n".join(lines), text=True, check=True
    )


def format_address(network: int, rank: int) -> str:
    return f"10.{network}.{rank // 250}.{rank % 250 + 1}"


def get_next_hop(source: Node, destination: Node, shape: Node, ties_up: bool) -> Node:
    """Moves along the first differing dimension, in the direction with fewer hops."""
    dim = next(d for d in range(len(shape)) if source[d] != destination[d])
    distance = (destination[dim] - source[dim]) % shape[dim]
    is_tie = 2 * distance == shape[dim]
    forward = (ties_up or source[dim] % 2 == 0) if is_tie else 2 * distance < shape[dim]
    return source[:dim] + ((source[dim] + (1 if forward else -1)) % shape[dim],) + source[dim + 1 :]


def make_shaping_commands(device: str, mbit: float) -> list[str]:
    """Prioritizes packets under 128 bytes: ACKs queued behind data would halve the bandwidth."""
    limits = f"ceil {mbit}mbit burst 80kb cburst 80kb quantum 9100"
    return [
        f"qdisc add dev {device} root handle 1: htb default 20",
        f"class add dev {device} parent 1: classid 1:1 htb rate {mbit}mbit {limits}",
        f"class add dev {device} parent 1:1 classid 1:10 htb rate {mbit / 50}mbit {limits} prio 0",
        f"class add dev {device} parent 1:1 classid 1:20 htb rate {mbit / 50}mbit {limits} prio 1",
        f"qdisc add dev {device} parent 1:20 bfifo limit 64mb",
        f"filter add dev {device} parent 1: protocol ip u32 match u16 0 0xff80 at 2 flowid 1:10",
    ]


def build_network(shape: Node, mbit: float, namespaces: list[str], ties_up: bool) -> None:
    nodes = list(itertools.product(*map(range, shape)))
    rank = {node: r for r, node in enumerate(nodes)}
    hops = [
        {rank[b]: rank[get_next_hop(a, b, shape, ties_up)] for b in nodes if b != a} for a in nodes
    ]
    for namespace in [HEAD] + namespaces:
        subprocess.run(["ip", "netns", "add", namespace], check=True)
        subprocess.run(
            [
                "ip",
                "netns",
                "exec",
                namespace,
                "sysctl",
                "-qw",
                "net.ipv4.ip_forward=1",
                "net.ipv4.conf.all.rp_filter=0",
                "net.ipv4.conf.default.rp_filter=0",
                "net.ipv4.tcp_slow_start_after_idle=0",
            ],
            check=True,
        )
    head_commands = [
        "link set lo up",
        "link add ctl type bridge",
        "addr add 10.201.255.254/16 dev ctl",
        "link set ctl up",
    ]
    for r, namespace in enumerate(namespaces):
        head_commands += [
            f"link add c{r} type veth peer name ctl netns {namespace}",
            f"link set c{r} master ctl up",
        ]
        head_commands += [
            f"link add to{s} netns {namespace} type veth peer name to{r} netns {namespaces[s]}"
            for s in set(hops[r].values())
            if s > r
        ]
    run_batch("ip", HEAD, head_commands)
    for r, namespace in enumerate(namespaces):
        neighbors = set(hops[r].values())
        run_batch(
            "ip",
            namespace,
            [
                "link set lo up",
                f"addr add {format_address(201, r)}/16 dev ctl",
                "link set ctl up",
                "link add data type veth peer name stub",
                "link set stub up",
                f"addr add {format_address(202, r)}/16 dev data",
                "link set data up",
            ]
            + [f"link set to{s} mtu 9000 up" for s in neighbors]
            + [
                f"route add {format_address(202, t)}/32"
                f" via {format_address(202, s)} dev to{s} onlink src {format_address(202, r)}"
                " congctl reno initcwnd 64"
                for t, s in hops[r].items()
            ],
        )
        run_batch(
            "tc",
            namespace,
            [line for s in neighbors for line in make_shaping_commands(f"to{s}", mbit)],
        )


def print_link_bytes(namespaces: list[str]) -> None:
    for r, namespace in enumerate(namespaces):
        for queue in json.loads(
            subprocess.check_output(["tc", "-n", namespace, "-s", "-j", "qdisc"])
        ):
            if queue["kind"] == "htb":
                print(f"link {r} {queue['dev'][2:]} {queue['bytes']}")


def main(args: list[str]) -> int:
    prints_links = args[:1] == ["--links"]
    args = args[prints_links:]
    ties_up = args[:1] == ["--ties-up"]
    args = args[ties_up:]
    if len(args) < 3:
        sys.exit(__doc__)
    shape = tuple(map(int, args[0].split("x")))
    hosts = [f"n{r}" for r, _ in enumerate(itertools.product(*map(range, shape)))]
    namespaces = [f"{PREFIX}-{host}" for host in hosts]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        build_network(shape, float(args[1]), namespaces, ties_up)
        with tempfile.TemporaryDirectory() as directory:
            agent = os.path.join(directory, "agent")
            with open(agent, "w") as file:
                file.write(AGENT)
            os.chmod(agent, 0o755)
            settings = {
                "plm_rsh_agent": agent,
                "plm_rsh_no_tree_spawn": "1",
                "routed": "direct",
                "pml": "ob1",
                "btl": "self,tcp",
                "btl_tcp_if_include": "data",
                "oob_tcp_if_include": "ctl",
                "mpi_yield_when_idle": "1",
                "rtc": "^hwloc",
            }
            options = [
                field for name, value in settings.items() for field in ("--mca", name, value)
            ]
            status = subprocess.call(
                [
                    "ip",
                    "netns",
                    "exec",
                    HEAD,
                    "mpirun",
                    "--allow-run-as-root",
                    "--bind-to",
                    "none",
                    "--host",
                    ",".join(hosts),
                    "-np",
                    str(len(hosts)),
                    *options,
                    *args[2:],
                ]
            )
        if prints_links:
            print_link_bytes(namespaces)
        return status
    finally:
        for namespace in namespaces + [HEAD]:
            remaining_pids = subprocess.run(
                ["ip", "netns", "pids", namespace], capture_output=True, text=True
            ).stdout.split()
            if remaining_pids:
                subprocess.run(["kill", "-9", *remaining_pids], stderr=subprocess.DEVNULL)
            subprocess.run(["ip", "netns", "del", namespace], stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
