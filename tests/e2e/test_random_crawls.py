"""Random webs, crawled in several runs with random settings, end with the pages that a plain search finds."""

import contextlib
import random
import subprocess

import pytest
from sites import Reply, Site, page, plain, redirect

PAGES = 150


def build_web(dice, sites):
    """Fills the sites. Returns where each URL leads, and the URLs that robots.txt allows."""
    for site in sites:
        site.routes["/rules"] = plain("User-agent: *\nDisallow: /*3$")
        site.routes["/robots.txt"] = redirect(dice.choice(sites).url("/rules"))
    homes = {n: dice.choice(sites) for n in range(PAGES)}
    urls = [site.url(f"/{n}") for n, site in homes.items()]
    leads = {}
    for n, site in homes.items():
        kind = "page" if n < 3 else dice.choice(["page"] * 6 + ["redirect"] * 2 + ["missing", "nofollow"])
        links = dice.sample(urls, 1 if kind == "redirect" else 4)
        reply = {"redirect": redirect(links[0]), "missing": Reply(status=404)}.get(kind, page(*links))
        if kind == "nofollow":
            reply.headers = {"X-Robots-Tag": "nofollow"}
        reply.delay = dice.choice([0, 0, 0, 0.03])
        site.routes[f"/{n}"] = reply
        leads[urls[n]] = links if kind in ("page", "redirect") else []
    return leads, {url for url in urls if not url.endswith("3")}


def random_settings(dice):
    crawl = {
        "threads": dice.randint(1, 3),
        "connections": dice.randint(1, 12),
        "active_hosts": dice.randint(1, 6),
    }
    return {"crawl": crawl | {"allow_private": True}, "politeness": {"per_host": dice.randint(1, 4)}}


def random_limits(dice):
    limits = [
        ["--max-pages", dice.randint(1, 80)],
        ["--max-depth", dice.randint(0, 4)],
        ["--exclude", f"{dice.randint(0, 9)}$"],
        ["--revisit", 0],
        ["--check-external"],
        ["--no-bodies"],
    ]
    return ["--scope", dice.choice(["host", "any"]), *sum(dice.sample(limits, dice.randint(0, 3)), [])]


@pytest.mark.parametrize("seed", range(6))
def test_no_order_of_runs_loses_a_page(crawler, seed):
    dice = random.Random(seed)
    with contextlib.ExitStack() as stack:
        sites = [stack.enter_context(Site(address=f"127.0.0.{n}")) for n in range(1, 5)]
        leads, allowed = build_web(dice, sites)
        seeds = list(leads)[:3]
        for _ in range(4):
            process = crawler.start(*seeds, *random_limits(dice), **random_settings(dice))
            with contextlib.suppress(subprocess.TimeoutExpired):
                assert process.wait(dice.choice([0.3, 0.8])) in (0, 1)
            process.kill()
            process.wait()
        crawler.run(*seeds, "--scope", "any", **random_settings(dice))

    reached, waiting = set(), list(seeds)
    while waiting:
        if (url := waiting.pop()) in allowed - reached:
            reached.add(url)
            waiting += leads[url]
    assert set(crawler.pages()) == reached
    counts = crawler.stats()["pages"]
    assert counts["queued"] == 0 and sum(counts.values()) == len(reached)
    assert set(crawler.skipped()) <= {"robots", "nofollow"}
    assert not any(target.endswith("3") for site in sites for target in site.pages())
