"""A crawl that is killed, loses power or fills its disk ends, when run again, as an unbroken one would."""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing, suppress

import pytest
from api import eventually
from conftest import BUILD
from crawling import read_warc
from sites import SimWeb, Site, page, servers

SHAPE = {"hosts": 4, "page_bytes": 2000, "links": 10, "redirects": 0.05, "broken": 0.05, "disallowed": 0.05}
# Small files and a small filter, so that crashes also fall while one is started or the other grows.
SETTINGS = {"archive": {"max_file": 300_000}, "dedup": {"capacity": 200}}


def assert_complete(crawler, web):
    """Every page is stored, and archived in whole files that hold nothing that the index lacks."""
    expected, stats = web.expected, crawler.stats()
    counts = {"fetched": expected["pages"], "redirected": expected["redirects"], "failed": expected["broken"]}
    assert stats["pages"] == counts | {"sitemaps": 0, "queued": 0}
    assert stats["skipped"]["robots"] == expected["disallowed"]
    assert Counter(record["result"] for record in crawler.export()) == counts

    files = {file.name: read_warc(file) for file in crawler.warc_files()}
    index = [
        line.split(" ", 2)[2]
        for line in crawler.forager.run("export", "--format", "cdxj").stdout.splitlines()
    ]
    indexed = Counter()
    for entry in map(json.loads, index):
        assert files[entry["filename"]][int(entry["offset"])].headers["WARC-Target-URI"] == entry["url"]
        indexed[entry["url"]] += 1
    answers = (r.headers for records in files.values() for r in records.values())
    assert (
        Counter(h["WARC-Target-URI"] for h in answers if h["WARC-Type"] in ("response", "revisit")) == indexed
    )
    assert all(indexed[url] == 1 for url in crawler.pages())
    with closing(sqlite3.connect(crawler.folder / "crawl.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("seed", range(3))
def test_kills_at_random_moments_lose_nothing_and_repeat_little(crawler, tmp_path, seed):
    dice = random.Random(seed)
    kills = []
    with SimWeb(tmp_path, seed=seed, pages=2400, latency_ms=10, **SHAPE) as web:
        while len(kills) < 14:
            process = crawler.start(web.seed_file, **SETTINGS)
            with suppress(subprocess.TimeoutExpired):
                process.wait(dice.choice([0.03, 0.7, 1.2, 1.2]) * dice.random())
            process.kill()
            assert process.wait() in (0, -signal.SIGKILL), process.stderr.read()
            kills.append(time.monotonic())
        crawler.run(web.seed_file, "--per-host", 8, **SETTINGS)
    assert_complete(crawler, web)

    # Commits come twice a second; the rest of the margin is for a loaded machine.
    earlier = {}
    for hit in web.log():
        if (before := earlier.get((hit.host, hit.target))) is not None:
            assert any(-0.5 < kill - before < 2 for kill in kills), hit
        earlier[hit.host, hit.target] = hit.time


def note_all(folder, synced):
    """Notes the folder as being on disk in full, as it is after a restart."""
    shutil.rmtree(synced, ignore_errors=True)
    synced.mkdir()
    for path in [folder, *folder.rglob("*")] if folder.exists() else []:
        content = path.read_bytes() if path.is_file() else "\n".join(os.listdir(path)).encode()
        (synced / str(path.stat().st_ino)).write_bytes(content)


def lose_power(folder, synced, dice):
    """Leaves what was synced. Of the rest, a disk may have written none, all, or any of its blocks."""

    def noted(path):
        note = synced / str(path.stat().st_ino)
        return note.read_bytes() if note.exists() else b""

    listed = noted(folder).decode().split()
    for path in sorted(folder.iterdir()):
        if path.name not in listed and dice.random() < 0.5:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        elif path.is_dir():
            lose_power(path, synced, dice)
        else:
            old, new, share = noted(path), path.read_bytes(), dice.choice([0, 0, 0.5, 1])
            blocks = range(0, len(new), 4096)
            old = old.ljust(len(new), b"\0") if share else old
            mixed = b"".join((new if dice.random() < share else old)[at : at + 4096] for at in blocks)
            path.write_bytes(mixed if share else old)


def crawl_until_cut(crawler, web, call, dice):
    synced = crawler.forager.folder / "synced"
    note_all(crawler.folder, synced)
    library = BUILD / "tests" / "power_cut" / "libpower_cut.so"
    assert library.exists()
    cut = {"LD_PRELOAD": str(library), "POWER_CUT_SYNCED": str(synced), "POWER_CUT_AT": str(call)}
    arguments = ["crawl", web.seed_file, *crawler.options(**SETTINGS)]
    process = crawler.forager.start(*arguments, env=os.environ | cut)
    assert process.wait(60) in (0, -signal.SIGKILL), process.stderr.read()
    lose_power(crawler.folder, synced, dice)
    return process.returncode


@pytest.mark.parametrize("seed", range(3))
def test_power_cuts_lose_nothing(crawler, tmp_path, seed):
    dice = random.Random(seed)
    with SimWeb(tmp_path, seed=seed, pages=2000, latency_ms=8, **SHAPE) as web:
        endings = [crawl_until_cut(crawler, web, dice.randint(1, 250), dice) for _ in range(12)]
        crawler.run(web.seed_file, "--per-host", 8, **SETTINGS)
    assert endings.count(-signal.SIGKILL) >= 4
    assert_complete(crawler, web)


def test_a_power_cut_while_the_folder_is_made_or_just_after_the_end_loses_nothing(crawler, tmp_path):
    dice = random.Random(0)
    with SimWeb(tmp_path, pages=20, **SHAPE) as web:
        for call in [*range(1, 16), *range(16, 200, 12)]:
            shutil.rmtree(crawler.folder, ignore_errors=True)
            crawl_until_cut(crawler, web, call, dice)
            crawler.run(web.seed_file, **SETTINGS)
            assert_complete(crawler, web)
        shutil.rmtree(crawler.folder)
        assert crawl_until_cut(crawler, web, 10**9, dice) == 0
        assert "Nothing to do" in crawler.run(web.seed_file, **SETTINGS)


# Crawls on a disk of each size in turn, keeping the messages, and copies the result out of the namespace.
ON_A_SMALL_DISK = """
mkdir disk && mount -t tmpfs -o size=4k small disk || exit
for size in $SIZES; do
    mount -o remount,size=$size disk || exit
    "$@" -d disk/data 2> said-$size
    echo $?
done
cp -r disk/data forager-data
"""


def test_a_full_disk_stops_the_crawl_with_a_message_and_it_resumes(crawler, tmp_path):
    sizes = ["8k", "40k", "150k", "600k", "1500k", "2500k", "100m"]
    with SimWeb(tmp_path, pages=2000, latency_ms=5, **SHAPE) as web:
        crawl = [crawler.forager.binary, "crawl", web.seed_file, *crawler.options(**SETTINGS)]
        command = ["unshare", *servers.AS_ROOT, "--mount", "sh", "-c", ON_A_SMALL_DISK, "sh", *crawl]
        environment = os.environ | {"SIZES": " ".join(sizes)}
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, timeout=120)
    assert result.stdout.split() == [b"1"] * (len(sizes) - 1) + [b"0"], result.stderr
    for size in sizes[:-1]:
        assert "disk is full" in (tmp_path / f"said-{size}").read_text(), size
    assert_complete(crawler, web)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "change", ["PRAGMA user_version = 999", "UPDATE facts SET value = 999 WHERE name = 'key_version'"]
)
def test_a_folder_of_a_newer_format_is_refused_untouched(crawler, change):
    with Site({"/": page("/a")}) as site:
        crawler.run(site.url(), "--max-pages", 1)
        with closing(sqlite3.connect(crawler.folder / "crawl.db")) as database, database:
            database.execute(change)
        with crawler.warc_files()[0].open("ab") as file:
            file.write(b"what a later release may have added")
        before = contents(crawler.folder)
        assert "newer Forager" in crawler.run(site.url(), status=1)
        assert contents(crawler.folder) == before and site.pages() == ["/"]
    for command in ("status", "export"):
        assert "newer Forager" in crawler.forager.run(command, status=1).stderr


def test_restoring_an_older_store_destroys_no_record(crawler, tmp_path):
    with Site({"/": page("/a", "/b"), "/a": page(title="A"), "/b": page(title="B")}) as site:
        crawler.run(site.url(), "--max-pages", 1)
        shutil.copy(crawler.folder / "crawl.db", tmp_path / "backup")
        crawler.run(site.url())
        archived = contents(crawler.folder / "warc")
        shutil.copy(tmp_path / "backup", crawler.folder / "crawl.db")
        assert "Those records are kept" in crawler.run(site.url())
        assert "are kept" not in crawler.run(site.url())
    assert archived.items() < contents(crawler.folder / "warc").items()
    assert [record["content_error"] for record in crawler.export("--content", "text")] == [None] * 3


def test_a_kill_during_a_revisit_loses_no_schedule(crawler, tmp_path):
    with SimWeb(tmp_path, pages=600, hosts=2, page_bytes=1000, links=10, latency_ms=5, changing=0.5) as web:
        crawler.run(web.seed_file, "--per-host", 8)
        web.advance(1000)
        process = crawler.start("--revisit", 0)
        eventually(lambda: crawler.stats()["revisit"]["unchanged"] > 0)
        process.kill()
        process.wait()
        crawler.run("--per-host", 8)
    revisit = crawler.stats()["revisit"]
    assert revisit["changed"] > 0 and revisit["changed"] + revisit["unchanged"] == 600
    assert revisit["fresh"] == revisit["filter"]["items"] == 600
