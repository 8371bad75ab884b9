"""How soon the daemon notices a change, and what watching costs, on ibsim with OpenSM."""
import re
import time
from pathlib import Path
from typing import Iterator

from lab import Fabric, topology
from row import Row, at_most
from served import Served, wait_for

QUIET_SECONDS = 25  # More than two of OpenSM's light sweeps.
FLAP_SECONDS = 40


def _seconds_sweeping(daemon: Served) -> float:
    metrics = daemon.request("/metrics")[1].decode()
    return float(re.findall(r"^ibatlas_sweep_duration_seconds_sum (\S+)", metrics, re.M)[0])


def _latest(daemon: Served) -> int:
    return int(daemon.api("/snapshots/latest")["id"])


def _seconds_to_notice(fabric: Fabric, daemon: Served, port: str) -> float:
    route = f"/diff?from={_latest(daemon)}&to=latest"
    fabric.console(f"Unlink {port}")
    return wait_for(lambda: "link_removed" in daemon.api(route)["summary"], "the pulled cable",
                    pause=0.05)


def rows(binary: Path) -> Iterator[Row]:
    dump = topology("fattree:24x8")
    leaves = re.findall(r'^Switch\s*\d+ ("S-\w+")\s*# "leaf-\d+-03"', dump, re.M)
    with Fabric(dump) as fabric:
        fabric.start_opensm()
        with Served(binary, "--db", "watch.db", "--interval", "1h", "--counter-interval", "off",
                    env=fabric.environment(), folder=fabric.folder) as daemon:
            time.sleep(5)
            before = fabric.traffic()["smps"]
            time.sleep(QUIET_SECONDS)
            yield at_most("SMPs a second on a quiet fabric",
                          (fabric.traffic()["smps"] - before) / QUIET_SECONDS, 2, "")

            delays = []
            for index, leaf in enumerate(leaves[1:6]):
                delays.append(_seconds_to_notice(fabric, daemon, f"{leaf}[15]"))
                time.sleep(6 + index / 5)  # Each falls at another point between two polls.
            yield at_most("A pulled cable is in the diff, worst of 5", max(delays), 5, " s",
                          f" (best {min(delays):.2g} s)")

            swept, began = _seconds_sweeping(daemon), time.perf_counter()
            while time.perf_counter() - began < FLAP_SECONDS:
                for command in ("Unlink", "ReLink"):
                    fabric.console(f"{command} {leaves[6]}[15]")
                    time.sleep(2)
            share = (_seconds_sweeping(daemon) - swept) / (time.perf_counter() - began)
            yield at_most("Time spent sweeping while a link flaps", 100 * share, 20, "%")
