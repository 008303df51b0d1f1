"""A data folder of each stored format opens whole. The archives in formats/ are never made again.

1          A finished crawl, and the set of `forager dedup -d`
crawl-1    A crawl that was stopped with URLs queued
cluster-1  The same crawl as a node's folder and a dump of its schema, with parcels in the inbox
sets-2     Each kind of key in sets.db
sets-1     The same file, with the step to version 2 taken back
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from crawling import asked
from redis_server import RedisServer
from sites import Site, page, plain

from postgres import Postgres  # In bench/, which `sites` puts on the path.

# The origin that was crawled. Its pages are due in a century, so nothing is asked of it.
HOME = "http://127.0.0.1:47001"
CENTURY = ["--set", "revisit.initial=36500d", "--set", "revisit.max=36500d"]


def unpack(forager, name):
    folder = forager.folder / "forager-data"
    shutil.unpack_archive(Path(__file__).parent / "formats" / f"{name}.tar.gz", folder)
    return folder


def test_a_finished_crawl_and_a_dedup_folder(forager):
    unpack(forager, "1")
    assert "Nothing to do" in forager.run("crawl", HOME, "--listen", "off", *CENTURY).stderr

    pages = [json.loads(line) for line in forager.run("export", "--content", "text").stdout.splitlines()]
    assert [(page["url"], page["status"]) for page in pages] == [
        (HOME + "/", 200),
        (HOME + "/a?utm_source=x", 200),
        (HOME + "/old", 301),
        (HOME + "/missing", 404),
    ]
    assert pages[1]["title"] == "Café"
    assert "The first page." in pages[1]["content"]
    assert "line 2: Disallow: /private" in forager.run("why", HOME + "/private").stdout
    assert json.loads(forager.run("why", "--json", HOME + "/a").stdout)["fate"] == "fetched"

    lines = "http://a.test/2\nhttp://a.test/3\n"
    assert forager.run("dedup", "-d", "forager-data", input=lines).stdout == "http://a.test/3\n"


def assert_resumes(crawler, *options):
    """The stopped crawl goes on through a proxy, which stands in for its two sites."""
    # The stored copy of this is asked for again once it is a day old.
    routes = {"http://a.test/robots.txt": plain("User-agent: *\nDisallow: /private\n")}
    with Site(routes, default=page("http://a.test/", "http://b.test/linked")) as proxy:
        # The new seed brings /first's stored link a step nearer.
        arguments = ["http://a.test/first", "--scope", "any", "--max-depth", 5, *CENTURY, *options]
        crawler.run(*arguments, fetch={"proxy": proxy.url()})
    waiting = ["http://a.test/waiting", *(f"http://b.test/{name}" for name in ("linked", "seed", "target"))]
    assert [url for url in asked(proxy) if not url.endswith("/robots.txt")] == waiting

    pages = crawler.export("--content", "text", *options)
    assert {record["url"]: (record["status"], record["depth"], record["referrer"]) for record in pages} == {
        "http://a.test/": (200, 0, None),
        "http://a.test/moved": (302, 1, "http://a.test/"),
        "http://a.test/first": (200, 0, None),
        "http://a.test/waiting": (200, 1, "http://a.test/first"),
        "http://b.test/linked": (200, 1, "http://a.test/"),
        "http://b.test/seed": (200, 0, None),
        "http://b.test/target": (200, 1, "http://a.test/moved"),
    }
    assert any("The first page." in (record["content"] or "") for record in pages)
    stats = json.loads(crawler.forager.run("status", "--json", *options).stdout)
    assert (stats["pages"]["fetched"], stats["pages"]["queued"], stats["skipped"]["robots"]) == (6, 0, 1)
    return stats


def test_a_stopped_crawl(crawler):
    unpack(crawler.forager, "crawl-1")
    assert_resumes(crawler)


def test_a_cluster_and_its_node(crawler):
    dump = unpack(crawler.forager, "cluster-1") / "cluster.sql"
    with Postgres(fsync="off") as database:
        subprocess.run([*database.psql(), "-f", dump], check=True, stdout=subprocess.DEVNULL)
        assert database.number("SELECT count(*) FROM forager_default.inbox") > 0
        stats = assert_resumes(crawler, "--cluster", database.url)
    # The folder is the node that it was.
    assert [node["fetched"] for node in stats["crawl"]["nodes"]] == [6]


@pytest.mark.parametrize("name", ["sets-1", "sets-2"])
def test_each_kind_of_key(forager, name):
    unpack(forager, name)
    before = json.loads(forager.run("status", "--json").stdout)
    assert [(entry["name"], entry["keys"], entry["forget_after_seconds"]) for entry in before["sets"]] == [
        ("exact", 900, None),
        ("urls", 1, 36500 * 86400),
    ]
    assert before["sets"][1]["expires_at"].startswith("2200-01-01")

    client = RedisServer(forager).client()
    assert sorted(client.keys()) == [b"bloom", b"cuckoo", b"exact", b"fixed", b"urls"]
    # Every tenth was forgotten. The keys lie in runs and in the journal.
    keys = [f"key-{n}" for n in range(1100)]
    assert client.smismember("exact", keys) == [n < 1000 and n % 10 != 0 for n in range(1100)]
    assert client.smismember("urls", ["https://a.test/x?id=1", "https://a.test/y"]) == [1, 0]

    # Half of each filter's items are in its snapshot, and half in the log after it. Two have grown.
    for bloom in ("bloom", "fixed"):
        assert client.execute_command("BF.MEXISTS", bloom, *keys[:400]) == [1] * 200 + [0] * 200
    counts = [client.execute_command("CF.COUNT", "cuckoo", key) for key in keys[:210]]
    assert counts == [0, 3] + [1] * 198 + [0] * 10
