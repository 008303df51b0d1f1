#!/usr/bin/python3
"""Times Forager's other features through the command line, each at one size and at ten times that size.

Growth is the CPU time of the larger run over that of the smaller: 10 is linear. Forager gets one core and the
server another, in a network namespace that has only the loopback device. Each figure is from one run.
"""

import dataclasses
import http.client
import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from crawl import CRAWL, FLAT_OUT
from scenarios import Workspace, expect, scenario_parser, start_scenarios
from harness import (
    FORAGER,
    SUBJECT_CORE,
    Command,
    Cost,
    free_port,
    interleave,
    print_table,
    require,
    run,
    serving,
)
from servers import SIMWEB, RealSite, SimWeb, nginx

EXPORTS = {
    **{name: ["--format", name] for name in ("jsonl", "csv", "urls", "cdxj", "sitemap")},
    "--broken": ["--broken"],
    "with text": ["--content", "text"],
    "with Markdown": ["--content", "markdown"],
}
Measured = Iterator[tuple[str, int, Cost]]  # What was done, how many of it, and at what cost.


def stored(folder: Path, section: str, name: str) -> int:
    return int(json.loads(subprocess.check_output([FORAGER, "status", "--json"], cwd=folder))[section][name])


@dataclasses.dataclass
class Wide(Workspace):
    def seeds(self, times: int) -> Measured:
        """a million seeds on a thousand hosts, read and queued"""
        count, hosts = times * self.scaled(100_000), 1000
        with self.folder() as folder, SimWeb(pages=hosts, hosts=hosts, seed_file=folder / "fronts") as _:
            fronts = (folder / "fronts").read_text().split()
            with (folder / "seeds.txt").open("w") as file:
                file.writelines(f"{fronts[n % hosts]}item/{n}.html\n" for n in range(count))
            yield "Seeds", count, run([*FLAT_OUT, "--max-pages", 0, "seeds.txt"], cwd=folder)
            expect("seeds stored", min(stored(folder, "dedup", "new"), count), count)

    def one_host(self, times: int) -> Measured:
        """two million URLs on one host, nearly all of them queued"""
        pages = times * self.scaled(2000)
        with self.folder() as folder, SimWeb(pages=4 * 10**9, links=102, new_links=100) as web:
            cost = run([*FLAT_OUT, "--no-bodies", "--max-pages", pages, web.seed], cwd=folder)
            expect("pages fetched", web.totals()["distinct_pages"], pages)
            yield "URLs on one host", stored(folder, "dedup", "new"), cost

    def many_hosts(self, times: int) -> Measured:
        """100,000 hosts of one page each, at the default delay"""
        hosts = times * self.scaled(10_000)
        with self.folder() as folder, SimWeb(pages=hosts, hosts=hosts, seed_file=folder / "seeds") as web:
            yield "Hosts of one page", hosts, run([*CRAWL, "--no-bodies", "seeds"], cwd=folder)
            expect("pages fetched", web.totals()["distinct_pages"], hosts)

    def crawl_listed(self, robots: str, pages: int) -> Cost:
        """Crawls a site whose pages are named only by its sitemap."""
        with self.folder() as root, self.folder() as folder, nginx(RealSite(root, "/", pages)) as server:
            entries = "".join(
                f"<url><loc>{server.origin}/index.html?shelf={n % 97}&amp;item={n}</loc>"
                "<lastmod>2024-05-01</lastmod></url>\n"
                for n in range(pages)
            )
            (root / "map.xml").write_text(f"<urlset>\n{entries}</urlset>\n")
            (root / "robots.txt").write_text(f"Sitemap: {server.origin}/map.xml\nUser-agent: *\n{robots}")
            (root / "index.html").write_text("<title>An item</title>")
            cost = run(server.beside([*FLAT_OUT, "--no-bodies", server.origin]), cwd=folder)
            expect("pages fetched", stored(folder, "pages", "fetched"), pages + 1)
            return cost

    def sitemap(self, times: int) -> Measured:
        """a sitemap of 50,000 entries, all fetched"""
        entries = times * min(self.scaled(5000), 5000)
        yield "Sitemap entries", entries, self.crawl_listed("", entries)

    def robots(self, times: int) -> Measured:
        """5,000 pages under a robots.txt of 500 KiB, half of whose rules have wildcards"""
        size = times * min(self.scaled(51_200), 51_200)
        pair = "Disallow: /private/{0:05}/\nDisallow: /*?*sort{0:05}=\n"
        rules = "".join(pair.format(n) for n in range(size // len(pair.format(0)) - 2))
        yield "Bytes of robots.txt, 5,000 pages", size, self.crawl_listed(rules, 5000)

    def large_files(self, times: int) -> Measured:
        """50 files of 30 MB, all requested at once"""
        files = times * self.scaled(5)
        with self.folder() as root, self.folder() as folder, nginx(RealSite(root, "/", files)) as server:
            (root / "file.bin").write_bytes(random.Random(1).randbytes(30_000_000))
            seeds = [f"{server.origin}/file.bin?copy={n}" for n in range(files)]
            command = [*CRAWL, "--delay", 0, "--per-host", files, *seeds]
            yield "Files of 30 MB", files, run(server.beside(command), cwd=folder)
            expect("files fetched", stored(folder, "pages", "fetched"), files)

    def folder_work(self, times: int) -> Measured:
        """exports, status, why and revisits on a crawl of 20,000 pages"""
        pages = times * self.scaled(2000)
        with self.folder() as folder, SimWeb(pages=pages, broken=0.05, changing=0.1) as web:
            yield "Crawl", pages, run([*FLAT_OUT, web.seed], cwd=folder)
            for name, flags in EXPORTS.items():
                yield f"Export, {name}", pages, run([FORAGER, "export", *flags, "-o", "out"], cwd=folder)
            yield "status", pages, run([FORAGER, "status"], cwd=folder)
            yield "why", pages, run([FORAGER, "why", web.seed], cwd=folder)
            yield "Resume with nothing due", pages, run(FLAT_OUT, cwd=folder)
            web.advance(60)
            yield "Revisit, a tenth changed", pages, run([*FLAT_OUT, "--revisit", 0], cwd=folder)
            after = web.totals()
            expect("pages revisited", after["pages"] + after["not_modified"], 2 * pages)

    def start_up(self) -> None:
        """the least that a command takes"""
        with SimWeb(pages=1) as web:
            commands: dict[str, Command] = {
                "forager --version": [FORAGER, "--version"],
                "A crawl of one page": [*FLAT_OUT, web.seed],
            }
            costs = interleave({name: self.afresh(argv) for name, argv in commands.items()}, rounds=9)
        print_table(
            ["Start-up, median of 9", "CPU (ms)", "Wall (ms)"],
            [[name, 1000 * cost.cpu, 1000 * cost.wall] for name, cost in costs.items()],
        )

    def under_load(self) -> None:
        """the API and the dashboard's page during a crawl of 1,000 hosts at full speed"""
        port = free_port()
        waits: dict[str, list[float]] = {
            path: [] for path in ("/stats", "/metrics", "/v1/hosts", "/v1/pages", "/")
        }
        with self.folder() as folder, SimWeb(pages=10**8, hosts=1000, seed_file=folder / "seeds") as _:
            command = [*FLAT_OUT, "--listen", f"127.0.0.1:{port}", "--max-time", "2m", "seeds"]
            with serving(command, port, SUBJECT_CORE, cwd=folder, stderr=subprocess.DEVNULL):
                client = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
                for _round in range(50):
                    time.sleep(0.1)
                    for path, samples in waits.items():
                        began = time.perf_counter()
                        client.request("GET", path)
                        with client.getresponse() as reply:
                            reply.read()
                        samples.append(1000 * (time.perf_counter() - began))
                        expect(f"status of {path}", reply.status, 200)
        print_table(
            ["Under load, 50 requests", "Median (ms)", "Worst (ms)"],
            [[path, statistics.median(samples), max(samples)] for path, samples in waits.items()],
        )

    def cores(self) -> None:
        """a crawl with WARC on one core, and on every core, the server's included"""
        pages = self.scaled(30_000)
        command = [FORAGER, "crawl", "--delay", 0, "--per-host", 32]
        with SimWeb(pages=pages) as web:
            argv = [*command, web.seed]
            costs = interleave({"one": self.afresh(argv), "all": self.afresh(argv, core=None)}, rounds=3)
        print_table(
            [f"Cores for {pages:,} pages, median of 3", "Pages per second", "CPU (s)"],
            [[name, pages / cost.wall, cost.cpu] for name, cost in costs.items()],
        )

    def afresh(self, command: Command, core: int | None = SUBJECT_CORE) -> Callable[[], Cost]:
        def run_in_new_folder() -> Cost:
            with self.folder() as folder:
                return run(command, core, cwd=folder)

        return run_in_new_folder


SIZED = {
    s.__name__: s
    for s in (
        Wide.seeds,
        Wide.one_host,
        Wide.many_hosts,
        Wide.sitemap,
        Wide.robots,
        Wide.large_files,
        Wide.folder_work,
    )
}
SINGLE = {s.__name__: s for s in (Wide.start_up, Wide.under_load, Wide.cores)}


def main() -> None:
    options = start_scenarios(scenario_parser(__doc__, {**SIZED, **SINGLE}, "all"), [*SIZED, *SINGLE])
    require(FORAGER, SIMWEB, "nginx")
    wide = Wide(options.scale, options.scratch)
    rows = []
    for name in options.scenarios or [*SINGLE, *SIZED]:
        if name in SINGLE:
            SINGLE[name](wide)
            continue
        for (work, _, small), (_, size, large) in zip(
            list(SIZED[name](wide, 1)), list(SIZED[name](wide, 10))
        ):
            rows.append(
                [work, size, large.cpu, large.wall, large.peak_mb, small.peak_mb, large.cpu / small.cpu]
            )
    if rows:
        print_table(
            ["Work", "Size", "CPU (s)", "Wall (s)", "Peak RSS (MB)", "At a tenth (MB)", "Growth"], rows
        )


if __name__ == "__main__":
    main()
