"""Politeness, judged by the servers' own logs. A busy machine only widens the gaps, so none is excused."""

import threading

from sites import Site, page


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
