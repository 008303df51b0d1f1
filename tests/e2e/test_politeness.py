"""Politeness, judged by the servers' own logs. A busy machine only widens the gaps, so none is excused."""

import threading

from sites import Site, SimWeb, page, servers

DELAY = 0.1
CRAWL_DELAY = 0.3


def test_no_host_of_200_is_asked_sooner_than_its_delay(forager):
    shape = {
        "hosts": 200,
        "pages": 2000,
        "page_bytes": 3000,
        "links": 12,
        "latency_ms": 40,
        "latency_spread": 1,
    }
    mishaps = {"failures": 0.04, "broken": 0.03, "redirects": 0.03, "disallowed": 0.05}
    robots = {"crawl_delay_ms": round(CRAWL_DELAY * 1000), "crawl_delay_every": 5}
    with SimWeb(forager.folder, seed=4, **shape, **mishaps, **robots) as web:
        forager.run("crawl", web.seed_file, "--delay", f"{DELAY}s", "--threads", 2, "--listen", "off")
        log, totals = web.log(), web.totals()

    slower = {seed.split("/")[2].split(":")[0] for seed in web.seeds()[::5]}

    def least_gap(before):
        if before.status == 429:
            return 1  # Its Retry-After.
        return CRAWL_DELAY if before.host in slower else DELAY

    early = [
        pair for pair in servers.successive_hits(log) if pair[1].time - pair[0].time < least_gap(pair[0])
    ]
    assert early == []
    assert {hit.status for hit in log} == {0, 200, 301, 404, 429, 503}
    assert [hit for hit in log if hit.target.startswith("/private/")] == []
    assert totals["pages"] == totals["distinct_pages"] == 2000


def test_a_slow_host_never_holds_up_the_others(forager):
    chain = {f"/{n}": page(f"/{n + 1}", text="word " * n) for n in range(30)}
    others_done = threading.Event()
    waited = []

    def last_page(request):
        others_done.set()
        return page()

    def stalled(request):
        waited.append(others_done.wait(20))
        return page()

    with Site({**chain, "/30": last_page}, "127.0.0.2") as quick, Site({"/": stalled}, "127.0.0.3") as slow:
        forager.run("crawl", slow.url(), quick.url("/0"), "--delay", "5ms", "--threads", 1, "--listen", "off")
    assert waited == [True]
    assert len(quick.pages()) == 31


def test_by_default_a_host_gets_one_request_a_second(forager):
    with Site({"/": page("/a", "/b")}, default=page()) as site:
        forager.run("crawl", site.url(), "--listen", "off")
    times = [request.time for request in site.requests]
    assert sorted(site.pages()) == ["/", "/a", "/b"]
    assert min(later - earlier for earlier, later in zip(times, times[1:])) >= 1
