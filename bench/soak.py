#!/usr/bin/python3
"""Checks that a --watch crawl of a failing, changing web, with clients attached, stays flat.

The run has four quarters, and the first is warm-up. A figure is flat if its peak in the last quarter is
within FLAT of its peak in the second. The databases themselves grow, since every revisit is archived.
"""

import argparse
import dataclasses
import http.client
import itertools
import json
import os
import random
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import redis  # type: ignore[import]
from harness import FORAGER, Report, free_port, print_table, require, serving
from scenarios import expect, start_scenarios
from servers import SIMWEB, SimWeb

FLAT = {"rss_mb": 1.05, "descriptors": 1.1, "threads": 1.0, "crawl_wal_mb": 1.1, "sets_wal_mb": 1.1}
MOST_WAL_MB = 67  # SQLite is told to cut a log back to this.
LEAST_PACE = 0.5  # Revisits in the slowest minute after warm-up, over those in the mean one.
MOST_STOP_SECONDS = 5

WEB = {
    "pages": 2000,
    "hosts": 200,
    "page_bytes": 6000,
    "links": 20,
    "broken": 0.05,
    "redirects": 0.05,
    "disallowed": 0.05,
    "outside": 0.05,
    "failures": 0.05,
    "flaky": 0.03,
    "changing": 0.5,
    "change_period_ms": 5000,
    "latency_ms": 20,
    "latency_spread": 0.9,
}
SETTINGS = {
    "crawl.threads": 2,
    "politeness.delay": "200ms",
    "fetch.timeout": "3s",
    "fetch.ca_file": "ca.pem",
    "archive.max_file": "20MB",
    "revisit.initial": "15s",
    "revisit.min": "10s",
    "revisit.max": "30s",
    "service.idle_timeout": "5s",
}
KEYS = 20_000  # The clients draw from this many.
BATCH = 50
TICK_SECONDS = 0.25


@dataclasses.dataclass(frozen=True)
class Sample:
    seconds: float
    rss_mb: float
    descriptors: int
    threads: int
    crawl_wal_mb: float
    sets_wal_mb: float
    crawl_db_mb: float
    sets_db_mb: float
    revisits: int
    cpu_seconds: float


def take_sample(seconds: float, pid: int, data: Path, stats: Any) -> Sample:
    # These are numbered from the third field of proc(5).
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    megabytes = [
        (data / name).stat().st_size / 1e6 for name in ("crawl.db-wal", "sets.db-wal", "crawl.db", "sets.db")
    ]
    return Sample(
        seconds=seconds,
        rss_mb=int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6,
        descriptors=len(os.listdir(f"/proc/{pid}/fd")),
        threads=int(fields[17]),
        crawl_wal_mb=megabytes[0],
        sets_wal_mb=megabytes[1],
        crawl_db_mb=megabytes[2],
        sets_db_mb=megabytes[3],
        revisits=stats["revisit"]["changed"] + stats["revisit"]["unchanged"],
        cpu_seconds=(int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"),
    )


class Clients:
    """A dashboard, users of the sets who check every answer, and clients that vanish."""

    def __init__(self, http_port: int, resp_port: int) -> None:
        self.http_port, self.resp_port = http_port, resp_port
        self.http = http.client.HTTPConnection("127.0.0.1", http_port, timeout=30)
        self.redis = redis.Redis("127.0.0.1", resp_port, socket_timeout=30)
        self.dice = random.Random(1)
        self.held: set[str] = set()
        self.silent: list[socket.socket] = []
        self.calls = 0

    def call(self, method: str, path: str, body: object = None) -> bytes:
        self.calls += 1
        self.http.request(method, path, None if body is None else json.dumps(body))
        with self.http.getresponse() as reply:
            expect(f"status of {path}", reply.status, 200)
            return reply.read()

    def watch(self) -> Any:
        """Asks what the dashboard and Prometheus do, and returns the figures."""
        for path in ("/metrics", "/v1/hosts?order=busiest&limit=8", "/v1/hosts", "/v1/pages"):
            self.call("GET", path)
        for page in json.loads(self.call("GET", "/v1/pages?order=newest&limit=8"))["pages"][:1]:
            self.call("GET", "/v1/urls?" + urllib.parse.urlencode({"url": page["url"]}))
        return json.loads(self.call("GET", "/stats"))

    def draw(self) -> list[str]:
        return [f"key-{n}" for n in self.dice.sample(range(KEYS), BATCH)]

    def use_sets(self) -> None:
        for action, field, command in (("add", "new", "SADD"), ("forget", "removed", "SREM")):
            change = self.held.update if action == "add" else self.held.difference_update
            keys = self.draw()
            answers = json.loads(self.call("POST", f"/v1/sets/seen/{action}", {"keys": keys}))[field]
            right = [(key in self.held) == (action == "forget") for key in keys]
            expect(f"wrong answers to {action}", sum(a != b for a, b in zip(answers, right, strict=True)), 0)
            change(keys)

            keys, before = self.draw(), len(self.held)
            change(keys)
            expect(command, self.redis.execute_command(command, "seen", *keys), abs(len(self.held) - before))

        keys = self.draw()
        right = [key in self.held for key in keys]
        over_http = json.loads(self.call("POST", "/v1/sets/seen/check", {"keys": keys}))["seen"]
        over_resp = self.redis.execute_command("SMISMEMBER", "seen", *keys)
        expect("wrong checks", (over_http != right) + (over_resp != right), 0)

        # Names that come and go by themselves.
        name = f"brief-{self.dice.randrange(16)}"
        self.redis.execute_command("SADD", name, *keys)
        self.redis.execute_command("CF.INSERT", f"{name}-filter", "ITEMS", *keys[:5])
        for brief in (name, f"{name}-filter"):
            self.redis.pexpire(brief, 1000)
        self.calls += 7

    def vanish(self) -> None:
        """Sends some or all of a request, and then closes, resets or falls silent."""
        body = json.dumps({"keys": self.draw()})
        post = f"POST /v1/sets/other/add HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        port, request = self.dice.choice(
            [
                (self.http_port, post + body),
                (self.http_port, "GET /v1/pages?limit=1000 HTTP/1.1\r\nHost: localhost\r\n\r\n"),
                (self.resp_port, "*3\r\n$4\r\nSADD\r\n$5\r\nother\r\n$5\r\nkey-0\r\n"),
            ]
        )
        client = socket.create_connection(("127.0.0.1", port), timeout=30)
        client.sendall(request[: self.dice.choice([None, self.dice.randrange(len(request))])].encode())
        ending = self.dice.choice(["close", "reset", "silence"])
        if ending == "reset":
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        if ending == "silence":
            # These are kept far past the idle timeout, so it is the service that must let go.
            self.silent.append(client)
            if len(self.silent) > 500:
                self.silent.pop(0).close()
        else:
            client.close()


def ticks(seconds: float) -> Iterator[tuple[int, float]]:
    began = time.monotonic()
    for tick in itertools.count():
        time.sleep(max(0, began + tick * TICK_SECONDS - time.monotonic()))
        if (elapsed := time.monotonic() - began) >= seconds:
            return
        yield tick, elapsed


def judge(samples: list[Sample], seconds: float, report: Report) -> None:
    quarters = [[s for s in samples if int(4 * s.seconds / seconds) == n] for n in range(4)]
    names = [field.name for field in dataclasses.fields(Sample)][1:]
    peaks = {name: [max(getattr(s, name) for s in quarter) for quarter in quarters] for name in names}
    print_table(["Peak in quarter", "1", "2", "3", "4"], [[name, *peaks[name]] for name in names])
    for name, most in FLAT.items():
        report.at_most(f"{name}, last quarter over second", peaks[name][3] / peaks[name][1], most, "x")
    report.at_most("Largest WAL", max(peaks["crawl_wal_mb"] + peaks["sets_wal_mb"]), MOST_WAL_MB, " MB")

    warm = samples[len(quarters[0]) :]
    span = min(60, len(warm) - 1)
    slowest = min(pace(first, last) for first, last in zip(warm, warm[span:]))
    report.at_least("Slowest minute over the mean", slowest / (pace(warm[0], warm[-1]) or 1), LEAST_PACE, "x")


def pace(first: Sample, last: Sample) -> float:
    return (last.revisits - first.revisits) / (last.seconds - first.seconds)


def soak(folder: Path, seconds: float, report: Report) -> None:
    http_port, resp_port = free_port(), free_port()
    command = [FORAGER, "crawl", "--watch", "plain", "tls", "--listen", http_port]
    command += [f"--set={key}={value}" for key, value in [*SETTINGS.items(), ("service.resp", resp_port)]]
    life = round(seconds) + 300
    with (
        SimWeb(**WEB, seconds=life, seed_file=folder / "plain") as plain,
        SimWeb(**WEB, seconds=life, seed_file=folder / "tls", gzip=True, ca_file=folder / "ca.pem") as tls,
        (folder / "log").open("w") as log,
        serving(command, resp_port, core=None, cwd=folder, stderr=log) as crawl,
    ):
        clients = Clients(http_port, resp_port)
        samples = []
        for tick, elapsed in ticks(seconds):
            clients.use_sets()
            clients.vanish()
            if tick % 4 == 0:
                samples.append(take_sample(elapsed, crawl.pid, folder / "forager-data", clients.watch()))
                print(*dataclasses.astuple(samples[-1]), file=log, flush=True)
        began = time.monotonic()
        crawl.send_signal(signal.SIGINT)
        expect("exit status", crawl.wait(60), 0)
        stopping = time.monotonic() - began
        served = [web.totals() for web in (plain, tls)]

    judge(samples, seconds, report)
    report.at_most("Time to stop", stopping, MOST_STOP_SECONDS, " s")
    status = json.loads(subprocess.check_output([FORAGER, "status", "--json"], cwd=folder))
    expect("keys kept", next(s["keys"] for s in status["sets"] if s["name"] == "seen"), len(clients.held))
    report.at_least(
        "Pages reached", sum(web["distinct_pages"] for web in served), 2 * plain.expected["pages"]
    )
    report.note("Requests", sum(web["requests"] for web in served))
    report.note("Retries", status["crawl"]["retries"])
    report.note("Revisits", status["revisit"]["changed"] + status["revisit"]["unchanged"])
    report.note("Revisits that found a change", status["revisit"]["changed"])
    report.note("Clients' calls", clients.calls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="default: 20; warm-up needs about 5")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the crawl and its log")
    parser.set_defaults(scenarios=[], scale=1)
    options = start_scenarios(parser, [])
    if options.minutes < 0.2:
        parser.error("--minutes must be at least 0.2")
    require(FORAGER, SIMWEB)
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch, "soak")).resolve()
        folder.mkdir()
        soak(folder, 60 * options.minutes, report)
    report.show()
    sys.exit(any(verdict == "MISSED" for *_, verdict in report.rows))


if __name__ == "__main__":
    main()
