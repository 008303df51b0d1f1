#!/usr/bin/python3
"""Measures a cluster: what it costs its database, how it scales, and how soon a dead node is replaced.

The nodes, the server and a throwaway PostgreSQL with its default settings share this machine, on loopback and
a Unix socket. Each figure is from one run.
"""

import dataclasses
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from harness import FORAGER, Report, print_table, require, start
from postgres import Postgres
from scenarios import Workspace, expect, scenario_parser
from servers import SIMWEB, SimWeb

ENDLESS = 10**9
TRACKED = {"shared_preload_libraries": "pg_stat_statements"}
STATEMENTS = r"""
SELECT left(regexp_replace(query, '"\w+", |\w\.|\s\s', '', 'g'), 60), calls, rows,
       shared_blks_hit + shared_blks_read, total_exec_time, queryid
FROM pg_stat_statements WHERE calls > 0 AND query NOT LIKE '%pg_stat%' ORDER BY total_exec_time DESC"""


@dataclasses.dataclass
class Cluster:
    database: Postgres
    folder: Path

    @contextmanager
    def nodes(self, count: int, *flags: object) -> Iterator[list["subprocess.Popen[bytes]"]]:
        command = [
            FORAGER,
            "crawl",
            "seeds",
            "--cluster",
            self.database.url,
            "--listen",
            "off",
            "--log-level",
            "warning",
        ]
        command += ["--threads", 1, "--delay", 0, *flags]
        with ExitStack() as stack:
            nodes = []
            for number in range(count):
                nodes.append(stack.enter_context(start([*command, "-d", number], None, cwd=self.folder)))
                stack.callback(nodes[-1].kill)
            yield nodes

    def crawl(self, count: int, *flags: object) -> None:
        with self.nodes(count, *flags) as nodes:
            for node in nodes:
                expect("a node's exit status", node.wait(3600), 0)

    def stats(self) -> Any:
        command = [str(FORAGER), "status", "--json", "--cluster", self.database.url]
        return json.loads(subprocess.check_output(command, cwd=self.folder))

    def is_shared_by(self, count: int) -> bool:
        if not self.database.number("SELECT count(to_regclass('forager_default.shards'))"):
            return False
        owned = "SELECT count(*) FROM forager_default.shards WHERE epoch IS NOT NULL GROUP BY epoch"
        shares = [int(share) for share, in self.database.rows(owned)]
        return len(shares) == count and sum(shares) == 256 and max(shares) - min(shares) <= 1


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError("the cluster did not settle")
        time.sleep(0.1)


@dataclasses.dataclass
class Bench(Workspace):
    report: Report = dataclasses.field(default_factory=Report)

    @contextmanager
    def cluster(self, server: dict[str, Any] | None = None, **shape: Any) -> Iterator[tuple[Cluster, SimWeb]]:
        with self.folder() as folder, Postgres(**server or {}) as database:
            with SimWeb(seed_file=folder / "seeds", **{"hosts": 1000, "page_bytes": 4000, **shape}) as web:
                yield Cluster(database, folder), web

    def cost(self) -> None:
        """the database's CPU time, disk and log for each page and each new URL, with four nodes"""
        pages = self.scaled(40_000)
        runs = []
        for size in (pages, ENDLESS):
            with self.cluster(pages=size, links=20) as (cluster, web):
                before = self.usage(cluster.database)
                cluster.crawl(4, *(["--max-pages", pages] if size == ENDLESS else []))
                used = [now - then for now, then in zip(self.usage(cluster.database), before)]
                expect("pages fetched", web.totals()["distinct_pages"], pages)
                runs.append((cluster.stats()["dedup"]["new"], used))
        print_table(
            ["Pages", "New URLs", "Database CPU (s)", "Disk (MB)", "Write-ahead log (MB)"],
            [[pages, urls, cpu, disk / 1e6, log / 1e6] for urls, (cpu, disk, log) in runs],
        )
        # Two equations: what was used = pages * per_page + urls * per_url.
        (few, lean), (many, rich) = runs
        for (name, scale, unit), low, high in zip(
            [("CPU time", 1e6, " µs"), ("disk", 1, " B"), ("log", 1, " B")], lean, rich
        ):
            per_url = (high - low) / (many - few)
            self.report.note(f"Database {name} for each page", scale * (low - few * per_url) / pages, unit)
            self.report.note(f"Database {name} for each new URL", scale * per_url, unit)

    @staticmethod
    def usage(database: Postgres) -> list[float]:
        # So that the time to write the tables out is counted.
        database.rows("CHECKPOINT")
        sizes = database.rows("SELECT pg_database_size('postgres'), pg_current_wal_lsn() - '0/0'")[0]
        return [database.cpu(), *map(float, sizes)]

    def scaling(self) -> None:
        """1, 2 and 4 nodes of 64 connections each, on a web that answers in 100 ms"""
        rates = {}
        for count in (1, 2, 4):
            with self.cluster(pages=200_000, latency_ms=100) as (cluster, web):
                with cluster.nodes(count, "--connections", 64):
                    wait_until(lambda: cluster.is_shared_by(count) and web.totals()["pages"] >= 2000)
                    time.sleep(1)
                    began, before = time.monotonic(), web.totals()["distinct_pages"]
                    time.sleep(5)
                    rates[count] = (web.totals()["distinct_pages"] - before) / (time.monotonic() - began)
        print_table(
            ["Nodes", "Pages per second", "Over one node"],
            [[count, rate, rate / rates[1]] for count, rate in rates.items()],
        )
        self.report.at_least("Throughput of 4 nodes over 1", rates[4] / rates[1], 3, "x")

    def takeover(self) -> None:
        """from kill -9 until the other two nodes own every shard, at the default lease"""
        with self.cluster(pages=ENDLESS, hosts=100, latency_ms=500) as (cluster, _), cluster.nodes(
            3
        ) as nodes:
            wait_until(lambda: cluster.is_shared_by(3))
            time.sleep(1)
            nodes[0].kill()
            began = time.monotonic()
            wait_until(lambda: cluster.is_shared_by(2))
            self.report.at_most("Takeover of a killed node's shards", time.monotonic() - began, 15, " s")

    def statements(self) -> None:
        """each statement's batch size and blocks touched, in a crawl's first tenth and in the rest"""
        pages = self.scaled(100_000)
        with self.cluster(TRACKED, pages=2 * pages, hosts=self.scaled(2000), links=10) as (cluster, web):
            database = cluster.database
            database.rows("CREATE EXTENSION pg_stat_statements")
            # The worst case for a plan: statistics that say the tables are all but empty.
            cluster.crawl(1, "--max-pages", 1)
            database.rows("ANALYZE")
            periods = []
            with cluster.nodes(3):
                for goal in (pages // 10, pages):
                    database.rows("SELECT pg_stat_statements_reset()")
                    wait_until(lambda: web.totals()["pages"] >= goal)
                    periods.append({row[-1]: row for row in database.rows(STATEMENTS)})

        def blocks(row: list[str]) -> float:
            return int(row[3]) / max(int(row[1]), int(row[2]))

        early, late = periods
        print_table(
            ["Statement", "Calls", "Rows a call", "Time (ms)", "Blocks a row", "Early"],
            [
                [row[0], int(row[1]), int(row[2]) / int(row[1]), float(row[4]), blocks(row)]
                + [blocks(early[key]) if key in early else ""]
                for key, row in list(late.items())[:25]
            ],
        )


SCENARIOS = {s.__name__: s for s in (Bench.cost, Bench.scaling, Bench.takeover, Bench.statements)}


def main() -> None:
    parser = scenario_parser(__doc__, SCENARIOS, "all")
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    require(FORAGER, SIMWEB)
    bench = Bench(options.scale, options.scratch)
    for name in options.scenarios or SCENARIOS:
        SCENARIOS[name](bench)
    if bench.report.rows:
        bench.report.show()


if __name__ == "__main__":
    main()
