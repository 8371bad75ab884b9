"""The daemon on a large simulated fabric with a long history."""
import http.client
import json
import random
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterator

from row import Row, at_most
from served import Served, wait_for

SNAPSHOTS = 10_000
SAMPLES = 300  # Of each kind of request, all while a sweep runs.
EXPORTS = 8


def _seconds(connection: http.client.HTTPConnection, target: str) -> float:
    began = time.perf_counter()
    connection.request("GET", target)
    response = connection.getresponse()
    while response.read(1 << 20):
        pass
    if response.status != 200:
        raise RuntimeError(f"{target} gave {response.status}")
    return time.perf_counter() - began


def _latencies(daemon: Served, targets: dict[str, Callable[[], str]]) -> dict[str, list[float]]:
    """Keep only the requests that began and ended within a sweep."""
    taken: dict[str, list[float]] = {name: [] for name in targets}
    connection = daemon.connect()
    while min(map(len, taken.values())) < SAMPLES:
        sweep = threading.Thread(target=daemon.api, args=("/sweeps?wait=true", "POST"))
        sweep.start()
        while sweep.is_alive():
            if not daemon.api("/status")["sweeping"]:
                time.sleep(0.01)
                continue
            times = {name: _seconds(connection, target()) for name, target in targets.items()}
            if sweep.is_alive():
                for name, seconds in times.items():
                    taken[name].append(seconds)
    connection.close()
    return taken


def _fabric(binary: Path, shape: str, ports: str, memory_mb: int, seconds: int) -> Iterator[Row]:
    pick = random.Random(1)
    with tempfile.TemporaryDirectory(prefix="scale-") as folder:
        database = f"{folder}/history.db"
        builder = binary.parent / "tests/bench/history_bench"
        built = json.loads(subprocess.check_output([builder, database, shape, str(SNAPSHOTS)]))
        yield at_most(f"{ports}: growth for a one-cable change", built["bytes_per_change"] / 1000, 2, " KB")

        with Served(binary, "--db", database, "--simulate", shape, "--interval", "1h") as daemon:
            yield at_most(f"{ports}: restart to ready", daemon.seconds_to_ready, seconds, " s")
            wait_for(lambda: daemon.api("/status")["last_sweep"], "the first sweep")

            def diff(first: int, second: int) -> str:
                return f"/api/v1/diff?from={first}&to={second}"

            def neighbours() -> str:
                first = pick.randrange(1, SNAPSHOTS)
                return diff(first, first + 1)

            def look_up() -> str:
                host, pod = f"node{pick.randint(1, 2800):05d}", pick.randrange(28)
                return "/api/v1/nodes" + pick.choice([f"/{host}", f"/{host}%20mlx5_1", f"/leaf-{pod:02d}-07",
                                                      f"/{pick.randint(1, 10_000)}", f"?q={host}"])

            for name, times in _latencies(daemon, {
                "diff of neighbours": neighbours,
                "node look-up": look_up,
                "`/status`": lambda: "/api/v1/status",
                "`/metrics`": lambda: "/metrics",
            }).items():
                p99 = sorted(times)[len(times) * 99 // 100]
                yield at_most(f"{ports}: {name}, p99 during a sweep", 1000 * p99, 20, " ms")

            pairs = [(1, SNAPSHOTS), *(pick.sample(range(1, SNAPSHOTS), 2) for _ in range(20))]
            worst = max(_seconds(daemon.connect(), diff(first, second)) for first, second in pairs)
            yield at_most(f"{ports}: diff of any two snapshots, worst of {len(pairs)}", worst, seconds, " s")

            with ThreadPoolExecutor(EXPORTS) as pool:
                exports = [pool.submit(_seconds, daemon.connect(), "/api/v1/topology") for _ in range(EXPORTS)]
                while not all(export.done() for export in exports):
                    daemon.api("/sweeps?wait=true", "POST")
                for export in exports:
                    export.result()
            yield at_most(f"{ports}: peak memory, the simulated fabric included", daemon.memory_mb(),
                          memory_mb, " MB")


def rows(binary: Path) -> Iterator[Row]:
    yield from _fabric(binary, "fattree:40x28", "67,200 ports", memory_mb=150, seconds=1)
    yield from _fabric(binary, "fattree:56x56", "263,424 ports", memory_mb=500, seconds=4)
