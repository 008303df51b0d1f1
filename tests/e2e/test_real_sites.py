"""Real documentation sites, served by nginx. They link outward, so server and crawler get a network
namespace that has only the loopback device."""

import json
import subprocess
from collections import Counter

import pytest

from sites import servers


@pytest.mark.parametrize("name", servers.REAL_SITES)
def test_every_page_is_fetched_once_and_exported(forager, name):
    site = servers.REAL_SITES[name]
    if not site.root.is_dir():
        pytest.skip(f"{site.root} is not installed")
    probe = subprocess.run([*servers.ISOLATED, "true"], capture_output=True, text=True)
    if probe.returncode != 0:
        pytest.skip(f"cannot make a network namespace: {probe.stderr.strip()}")

    with servers.nginx(site, core=None) as nginx:
        crawl = [forager.binary, "crawl", nginx.origin + site.front_page, "--delay", 0, "--per-host", 8]
        subprocess.run(nginx.beside(crawl), cwd=forager.folder, check=True, timeout=120)
        log = nginx.take_log()

    pages = servers.html_pages(log)
    assert [target for target, count in Counter(target for _, _, target in log).items() if count > 1] == []
    assert len(pages) == site.pages

    urls = sorted(nginx.origin + target for target in pages)
    records = map(json.loads, forager.run("export", "--format", "jsonl").stdout.splitlines())
    exported = [r["url"] for r in records if r["status"] == 200 and r["content_type"].startswith("text/html")]
    assert sorted(exported) == urls
    assert set(forager.run("export", "--format", "urls").stdout.split()) >= set(urls)
