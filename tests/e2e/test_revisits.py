"""Running a crawl again: what is due, what is sent, and what counts as a change."""

import itertools
import time
import uuid
from datetime import datetime, timezone

from api import Api, eventually
from crawling import asked, prose
from sites import Reply, Site, page, plain

HOUR = 3600


def validated(reply, **validators):
    """A route that answers 304 to a request that has all of the reply's validators."""
    names = {"etag": ("ETag", "If-None-Match"), "date": ("Last-Modified", "If-Modified-Since")}
    reply.headers = {names[key][0]: value for key, value in validators.items()}
    return lambda request: (
        Reply(status=304) if all(request.headers[names[k][1]] == v for k, v in validators.items()) else reply
    )


def interval(crawler, url):
    record = crawler.why(url)["page"]
    return (
        datetime.fromisoformat(record["due_at"]) - datetime.fromisoformat(record["fetched_at"])
    ).total_seconds()


def revisit_counts(crawler, *names):
    return tuple(crawler.stats()["revisit"][name] for name in names)


def test_a_second_run_has_nothing_to_do_and_says_when_it_will(crawler):
    with Site({"/": page("/a", "/missing"), "/a": page()}) as site:
        crawler.run(site.url())
        site.requests.clear()
        for seeds in ([site.url()], []):
            said = crawler.run(*seeds)
            assert "Nothing to do" in said and "the next page is due in" in said
        crawler.run("--revisit", "1h")
    assert site.targets() == []
    revisit = crawler.stats()["revisit"]
    assert (revisit["fresh"], revisit["due"], revisit["filter"]["items"]) == (3, 0, 3)


def test_a_304_keeps_the_page_and_its_body(crawler):
    date = "Wed, 01 May 2024 12:00:00 GMT"
    routes = {
        "/": validated(page("/tag", "/date", title="Front", text="Kept text"), etag='"1"', date=date),
        "/tag": validated(page(text="one"), etag='W/"2"'),
        "/date": validated(page(text="two"), date=date),
    }
    with Site(routes) as site:
        crawler.run(site.url())
        before = crawler.pages()[site.url()]
        for _ in range(2):
            crawler.run("--revisit", 0)
    assert asked(site) == sorted([*routes] * 3)
    assert revisit_counts(crawler, "changed", "unchanged", "fresh") == (0, 6, 3)
    after = crawler.export("--content", "text")[0]
    assert (after["status"], after["title"], after["changed_at"]) == (200, "Front", before["changed_at"])
    assert after["fetched_at"] > before["fetched_at"] and "Kept text" in after["content"]
    profiles = [record.headers["WARC-Profile"] or "" for record in crawler.warc_records()]
    assert sum(profile.endswith("/server-not-modified") for profile in profiles) == 6


def test_only_new_text_is_a_change_and_shortens_the_interval(crawler):
    ticks = itertools.count(10)
    routes = {
        "/": page("/same", "/token", "/clock", "/news", "/price", "/file"),
        "/same": page(text="Still"),
        "/token": lambda r: f"<p>Form<input value={uuid.uuid4()}><script>n='{uuid.uuid4()}'</script>",
        "/clock": lambda r: page(text=f"Generated on 2024-05-01 at 12:00:{next(ticks)}"),
        "/news": lambda r: page(text=prose(next(ticks))),
        "/price": lambda r: page(text=f"Now only {next(ticks)} euros"),
        "/file": lambda r: Reply(uuid.uuid4().bytes, content_type="image/png"),
    }
    with Site(routes) as site:
        crawler.run(site.url())
        first = interval(crawler, site.url("/news"))
        assert "3 changed, 4 unchanged" in crawler.run("--revisit", 0)
    shorter = {target for target in routes if interval(crawler, site.url(target)) < first - 60}
    longer = {target for target in routes if interval(crawler, site.url(target)) > first + 60}
    assert shorter == {"/news", "/price", "/file"} and longer == set(routes) - shorter


def test_a_revisit_finds_new_pages_and_records_those_that_have_gone(crawler):
    routes = {"/": page("/a", "/b", "/c", "/never"), "/a": page(), "/b": page(), "/c": page(title="Kept")}
    with Site(routes) as site:
        crawler.run(site.url())
        site.routes = {"/": page("/new"), "/new": page(), "/b": Reply(status=410), "/c": Reply(status=503)}
        crawler.run("--revisit", 0, fetch={"retries": 0})
        pages = crawler.pages()
        assert {url for url in pages if pages[url]["gone"]} == {site.url("/a"), site.url("/b")}
        assert pages[site.url("/new")]["status"] == 200 and "gone" in crawler.why(site.url("/a"))["reason"]
        assert pages[site.url("/c")]["title"] == "Kept", "an outage says nothing about a page"
        # It can fall, so it must be no counter.
        metrics = Api(crawler.forager, "serve").get("/metrics")
        assert "forager_revisit_gone gauge\nforager_revisit_gone 2\n" in metrics
        site.routes |= routes
        crawler.run("--revisit", 0)
    assert revisit_counts(crawler, "gone") == (0,)


def test_an_interrupted_revisit_resumes_rather_than_starting_over(crawler):
    with Site({"/": page(*(f"/{n}" for n in range(30)))}, default=page()) as site:
        crawler.run(site.url())
        site.requests.clear()
        crawler.run("--revisit", 0, "--delay", "100ms", "--max-time", "1s")
        assert revisit_counts(crawler, "due") == (31 - len(site.pages()),)
        crawler.run("--revisit", 0)
    assert len(site.pages()) == len(set(site.pages())) == 31


RULES = {"rules": [{"match": "/news", "interval": "1s"}, {"match": "/(news|a)", "interval": "100d"}]}


def test_rules_fix_intervals_and_children_keep_their_own_schedules(crawler):
    with Site({"/news": page("/a", "/b")}, default=page()) as site:
        crawler.run(site.url("/news"), revisit=RULES)
        time.sleep(1.1)
        crawler.run(revisit=RULES)
    assert asked(site) == ["/a", "/b", "/news", "/news"]
    assert round(interval(crawler, site.url("/a")) / HOUR) == 2400


def test_a_new_rule_applies_to_pages_that_are_already_scheduled(crawler):
    with Site({"/news": page("/a", "/b")}, default=page()) as site:
        crawler.run(site.url("/news"))
        time.sleep(1.1)
        crawler.run(revisit=RULES)
    assert asked(site) == ["/a", "/b", "/news", "/news"]


def test_lastmod_brings_forward_only_the_pages_that_it_says_are_newer(crawler):
    def listing(**dates):
        entries = (
            f"<url><loc>{site.url('/' + t)}</loc><lastmod>{d}</lastmod></url>" for t, d in dates.items()
        )
        return Reply(f"<urlset>{''.join(entries)}</urlset>", content_type="text/xml")

    rules = {"rules": [{"match": "map.xml", "interval": "1s"}]}
    with Site({"/robots.txt": plain("Sitemap: /map.xml")}, default=page()) as site:
        site.routes["/map.xml"] = listing(edited="2020-01-01", same="2020-01-01", absurd="2020-01-01")
        crawler.run(site.url(), revisit=rules)
        site.requests.clear()
        time.sleep(1.1)
        now = datetime.now(timezone.utc).isoformat()
        site.routes["/map.xml"] = listing(edited=now, same="2020-01-01", absurd="2999-01-01", added=now)
        crawler.run(revisit=rules)
    assert asked(site) == ["/added", "/edited", "/map.xml"]


def test_watch_visits_a_changing_page_more_often_and_shows_it_in_stats(crawler):
    routes = {"/": page("/news"), "/news": lambda r: page("/story", text=prose(r.time)), "/story": page()}
    with Site(routes) as site:
        options = crawler.options(revisit={"initial": "400ms", "min": "100ms", "max": "1m"})
        api = Api(crawler.forager, "crawl", site.url(), "--watch", *options)
        eventually(lambda: api.get("/stats")["revisit"]["changed"] >= 8)
        revisit = api.get("/stats")["revisit"]
        api.process.terminate()
        assert api.process.wait(10) == 0
    assert revisit["unchanged"] > 0 and revisit["fresh"] + revisit["due"] == 3
    assert 1 < site.pages().count("/") < site.pages().count("/news")


def test_watch_returns_to_a_host_that_was_set_aside(crawler):
    with Site(default=Reply(status=503)) as site:
        process = crawler.start(site.url(), "--watch", fetch={"retries": 0}, revisit={"min": "1s"})
        eventually(lambda: site.targets() and crawler.skipped())
        site.default = page()
        eventually(site.pages)
    assert process.poll() is None
