"""A full poll of the port counters beside ibqueryerrors, and serving them to Prometheus."""
import statistics
import time
from pathlib import Path
from typing import Any, Iterator

from lab import Fabric, topology
from row import Row, at_least, at_most
from served import Served, wait_for

ROUNDS = 3


def _poll(daemon: Served, number: int) -> Any:
    """The figures of that poll. Asking costs the daemon time, so it is done seldom."""
    def latest() -> Any:
        return daemon.api("/counters?limit=1&node=leaf-00-00")["poll"]

    wait_for(lambda: daemon.request("/api/v1/counters?limit=1")[0] == 200, "the first sweep")
    wait_for(lambda: latest()["count"] >= number, f"poll {number}", seconds=600, pause=0.5)
    poll = latest()
    if poll["unanswered_ports"]:
        raise RuntimeError(f"the poll was not a full one: {poll}")
    return poll


def _ibqueryerrors_seconds(fabric: Fabric) -> float:
    run = fabric.run(["ibqueryerrors", "--skip-sl"])
    if "ports checked" not in run.output:
        raise RuntimeError(f"ibqueryerrors failed: {run.errors[-500:]}")
    return run.seconds


def _race(binary: Path) -> Iterator[Row]:
    with Fabric(topology("fattree:24x8")) as fabric:
        fabric.start_opensm("-Q")
        theirs = statistics.median(_ibqueryerrors_seconds(fabric) for _ in range(ROUNDS))
        with Served(binary, "--db", "counters.db", "--interval", "1h", "--counter-interval", "3s",
                    env=fabric.environment(), folder=fabric.folder) as daemon:
            polls = [_poll(daemon, number + 1) for number in range(ROUNDS)]
            for route in ("/path?from=node00001&to=node00200", "/partitions", "/multicast-groups"):
                if not daemon.api(route)["complete"]:
                    raise RuntimeError(f"{route} was incomplete")
        ours = statistics.median(poll["duration_seconds"] for poll in polls)
        yield at_least("Counter poll of fattree:24x8, against ibqueryerrors --skip-sl",
                       theirs / ours, 5, "x",
                       f" ({ours:.2f} s for {polls[0]['ports']} ports, against {theirs:.2f} s)")
        traffic = fabric.traffic()
        asked = ", ".join(f"{traffic[kind]} {kind}" for kind in ("smps", "sa", "pma"))
        yield at_most("Writes while reading paths, partitions, groups and counters",
                      traffic.get("writes", 0), 0, "", f" (among {asked})")


def _scrape(binary: Path) -> Iterator[Row]:
    with Served(binary, "--simulate", "fattree:40x28", "--interval", "1h",
                "--counter-interval", "1h") as daemon:
        ports = _poll(daemon, 1)["ports"]
        seconds = []
        for _ in range(ROUNDS):
            began = time.perf_counter()
            status, body = daemon.request("/metrics/ports")
            seconds.append(time.perf_counter() - began)
            if status != 200 or body.count(b"_port_symbol_error_total{") != ports:
                raise RuntimeError(f"/metrics/ports gave {status}, or not every port")
        yield at_most(f"/metrics/ports for {ports} ports", statistics.median(seconds), 2, " s",
                      f" ({len(body) / 1e6:.0f} MB)")


def rows(binary: Path) -> Iterator[Row]:
    yield from _race(binary)
    yield from _scrape(binary)
