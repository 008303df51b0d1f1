"""A data folder of each stored format opens whole. The archives in formats/ are never made again."""

import json
import shutil
from pathlib import Path

import pytest

# The origin that was crawled. Its pages are due in a century, so nothing is asked of it.
HOME = "http://127.0.0.1:47001"
CENTURY = ["--set", "revisit.initial=36500d", "--set", "revisit.max=36500d"]


@pytest.mark.parametrize(
    "archive", sorted((Path(__file__).parent / "formats").iterdir()), ids=lambda p: p.name
)
def test_a_stored_folder_opens_whole(forager, archive):
    shutil.unpack_archive(archive, forager.folder / "forager-data")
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
