"""What the benchmark scripts share: pinned runs, their cost, interleaved medians and tables.

contenders = {"forager": lambda: run([FORAGER, "dedup", urls]), "sort": lambda: run(["sort", "-u", urls])}
cost = interleave(contenders, rounds=5)
report = Report()
report.at_least("CPU time of sort -u over ours", cost["sort"].cpu / cost["forager"].cpu, 4, "x")
"""

import contextlib
import dataclasses
import os
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("FORAGER_BUILD", ROOT / "build" / "release"))
FORAGER = BUILD / "forager"

# What is measured gets one core, and the server or load generator another, if there is one.
SUBJECT_CORE = max(os.sched_getaffinity(0))
HELPER_CORE = min(os.sched_getaffinity(0))

Command = Sequence[object]


@dataclasses.dataclass(frozen=True)
class Cost:
    wall: float  # Seconds.
    cpu: float  # Seconds, user and system, of all threads and waited-for children.
    peak_mb: float  # Peak resident memory in units of 10^6 bytes; never below this script's own size.


def require(*programs: object) -> None:
    missing = [str(program) for program in programs if not shutil.which(str(program))]
    if missing:
        sys.exit(f"not found: {', '.join(missing)}. Run scripts/setup bench and scripts/build.")


def start(command: Command, core: int | None, **options: Any) -> "subprocess.Popen[Any]":
    """Starts a process that, with all its threads, stays on `core`. None leaves it free."""
    pin = [] if core is None else ["taskset", "-c", str(core)]
    return subprocess.Popen(pin + [str(word) for word in command], **options)


def run(command: Command, core: int | None = SUBJECT_CORE, ok: Sequence[int] = (0,), **options: Any) -> Cost:
    """Runs a command to its end. Options go to Popen; `timeout` is in seconds."""
    timeout = options.pop("timeout", 3600)
    # A child's peak memory starts from this script's, so forget what the script has since freed.
    Path("/proc/self/clear_refs").write_text("5")
    with tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        process = start(command, core, **{"stdout": subprocess.DEVNULL, "stderr": errors, **options})
        watchdog = threading.Timer(timeout, os.kill, (process.pid, signal.SIGKILL))
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        watchdog.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in ok:
            errors.seek(0)
            said = errors.read()[-2000:].decode(errors="replace")
            raise RuntimeError(f"{command[0]} ended with status {process.returncode}\n{said}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


@contextlib.contextmanager
def serving(
    command: Command, port: int, core: int | None = HELPER_CORE, **options: Any
) -> Iterator["subprocess.Popen[Any]"]:
    """Keeps a server running for the block, which begins once `port` on 127.0.0.1 answers."""
    with start(command, core, **{"stdout": subprocess.DEVNULL, **options}) as server:
        try:
            deadline = time.monotonic() + 30
            while not _answers(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start listening on port {port}")
                time.sleep(0.01)
            yield server
        finally:
            server.terminate()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def interleave(contenders: Mapping[str, Callable[[], Cost]], rounds: int) -> dict[str, Cost]:
    """Runs the contenders in turn, so that a machine's drift touches all alike, and gives their medians."""
    samples: dict[str, list[Cost]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            samples[name].append(contender())
    return {
        name: Cost(*[statistics.median(column) for column in zip(*map(dataclasses.astuple, costs))])
        for name, costs in samples.items()
    }


def figure(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints Markdown that also lines up on a terminal."""
    cells = [list(header), *([figure(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    for first, *rest in cells:
        print("|", " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]), "|")
    print(flush=True)


class Report:
    """Gathers figures beside their targets."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, str, str, str]] = []

    def at_least(self, name: str, value: float, target: float, unit: str = "") -> None:
        self._add(name, figure(value) + unit, f"at least {figure(target)}{unit}", value >= target)

    def at_most(self, name: str, value: float, target: float, unit: str = "") -> None:
        self._add(name, figure(value) + unit, f"at most {figure(target)}{unit}", value <= target)

    def note(self, name: str, value: float, unit: str = "") -> None:
        self.rows.append((name, figure(value) + unit, "", ""))

    def _add(self, name: str, value: str, target: str, met: bool) -> None:
        self.rows.append((name, value, target, "met" if met else "MISSED"))

    def show(self) -> None:
        print_table(["Figure", "Measured", "Target", ""], self.rows)
