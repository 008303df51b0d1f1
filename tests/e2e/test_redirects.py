"""Redirects, and the cookies that so many of them are about."""

from crawling import asked, gaps
from sites import Reply, Site, page, redirect


def with_cookie(reply, cookie):
    reply.headers = {**reply.headers, "Set-Cookie": cookie}
    return reply


def has(request, cookie):
    return cookie in request.headers.get("Cookie", "")


def test_every_kind_of_redirect_is_followed_once(crawler):
    routes = {f"/r{status}": redirect(f"/t{status}", status) for status in (301, 302, 303, 307, 308)}
    routes |= {
        "/d/relative": redirect("../up?x=1#part"),
        "/spaced": redirect("/a b/é"),
        "/again": redirect("/t301"),
        "/created": Reply(status=201, headers={"Location": "/not-a-redirect"}),
        "/nowhere": Reply(status=302),
        "/invalid": redirect("http://[bad"),
        "/file": redirect("ftp://files.test/"),
    }
    with Site({"/": page(*routes), **routes}, default=page()) as site:
        crawler.run(site.url())
    targets = ["/t301", "/t302", "/t303", "/t307", "/t308", "/up?x=1", "/a%20b/%C3%A9"]
    assert asked(site) == sorted(["/", *routes, *targets])
    assert {b["url"] for b in crawler.export("--broken")} == {site.url("/nowhere"), site.url("/invalid")}
    assert crawler.skipped() == {"other_scheme": 1, "invalid_url": 1}


def test_each_hop_passes_patterns_and_waits_its_turn(crawler):
    routes = {"/": page("/1", "/x"), "/1": redirect("/2"), "/2": redirect("/3"), "/x": redirect("/logout")}
    with Site(routes, default=page()) as site:
        crawler.run(site.url(), "--delay", "150ms", "--exclude", "logout")
    assert site.pages() == ["/", "/1", "/2", "/3", "/x"]
    assert min(gaps(site)) >= 0.15


def test_the_hop_limit_is_exact_and_can_be_raised(crawler):
    routes = {f"/{chain}{n}": redirect(f"/{chain}{n - 1}") for chain in "ab" for n in range(1, 5)}
    with Site({"/": page("/a3", "/b4"), **routes}, default=page()) as site:
        crawler.run(site.url(), fetch={"max_redirects": 3})
        assert "/a0" in site.pages() and "/b0" not in site.pages()
        assert [broken["link"] for broken in crawler.export("--broken")] == [site.url("/b4")]
        crawler.run()
        assert site.pages().count("/b0") == 1


def test_loops_end_and_are_reported_as_broken(crawler):
    routes = {"/self": redirect("/self"), "/x": redirect("/y"), "/y": redirect("/z"), "/z": redirect("/x")}
    with Site({"/": page("/self", "/x", "/ok"), "/ok": page(), **routes}) as site:
        crawler.run(site.url(), fetch={"max_redirects": 6})
    assert len(site.pages()) == 2 + 7 + 7
    assert len(crawler.export("--broken")) == 2 and crawler.stats()["pages"]["queued"] == 0


def test_a_chain_may_return_to_its_own_hop_or_key(crawler):
    routes = {
        "/": page("/gated", "/tracked?utm_source=x", "/session", "/twice"),
        "/gated": lambda r: page("/1") if has(r, "gate=1") else redirect("/gate"),
        "/gate": with_cookie(redirect("/gated"), "gate=1"),
        "/tracked?utm_source=x": redirect("/tracked"),
        "/tracked": page("/2"),
        "/session": redirect("/session;jsessionid=0123456789ABCDEF0123456789ABCDEF"),
        "/session;jsessionid=0123456789ABCDEF0123456789ABCDEF": page("/3"),
        "/twice": lambda r: (
            page("/4") if has(r, "n=2") else with_cookie(redirect("/twice"), f"n={1 + has(r, 'n=1')}")
        ),
    }
    with Site(routes, default=page()) as site:
        crawler.run(site.url())
    assert {"/1", "/2", "/3", "/4"} < set(site.pages())
    assert crawler.stats()["pages"]["fetched"] == 9


def gated_site():
    """Sends a visitor who has no cookie to one fixed address, which sets it and sends them back."""
    wanted = []

    def guarded(request):
        if has(request, "pass=1"):
            return page("/a", "/b", "/c", text=request.target)
        wanted.append(request.target)
        return redirect("/gate")

    def gate(request):
        return with_cookie(redirect(wanted.pop()), "pass=1")

    return Site({"/gate": gate, "/robots.txt": Reply(status=404)}, default=guarded)


def test_a_gate_is_passed_again_by_a_run_that_has_lost_its_cookie(crawler):
    with gated_site() as site:
        crawler.run(site.url(), "--max-pages", 2)
        crawler.run(site.url())
        assert crawler.stats()["pages"]["fetched"] == 4
        crawler.run("--revisit", 0)
    stats = crawler.stats()
    assert (stats["pages"]["fetched"], stats["pages"]["failed"]) == (4, 0)


def test_pages_that_meet_one_gate_side_by_side_are_all_fetched(crawler):
    with gated_site() as site:
        crawler.run(*map(site.url, ["/a", "/b", "/c"]), "--per-host", 3)
    assert crawler.stats()["pages"]["fetched"] == 3


def test_a_gate_that_lets_nobody_through_costs_each_page_at_most_one_more_request(crawler):
    links = [f"/{n}" for n in range(40)]
    routes = {"/": page(*links), "/robots.txt": page(), "/form": page()}
    routes["/login"] = with_cookie(redirect("/form"), "session=1")
    with Site(routes, default=redirect("/login")) as site:
        crawler.run(site.url(), "--per-host", 8)
    assert max(map(site.pages().count, [*links, "/login"])) <= 2
    assert crawler.stats()["pages"]["failed"] == 0


def test_a_seed_s_redirects_bring_their_targets_into_scope_and_other_pages_do_not(crawler):
    crawler.dns.names = dict.fromkeys(["a.test", "www.a.test", "b.test", "c.test"], "127.0.0.1")
    with Site(default=page()) as site:
        bare, www, moved, other = (f"http://{name}:{site.port}" for name in crawler.dns.names)
        site.routes = {
            "/": redirect(www + "/1"),
            "/1": redirect(moved + "/2"),
            "/2": page("/3", "/leave"),
            "/leave": redirect(other + "/4"),
        }
        crawler.run(bare, "--allow-private")
    assert site.pages() == ["/", "/1", "/2", "/3", "/leave"]
    assert crawler.why(other + "/4")["skip"] == "scope"


def test_cookies_stay_within_their_site(crawler):
    crawler.dns.names = dict.fromkeys(["www.a.test", "shop.a.test", "b.test"], "127.0.0.1")
    with Site(default=page()) as site:
        www, shop, other = (f"http://{name}:{site.port}" for name in crawler.dns.names)
        cookies = ["own=1", "wide=1; Domain=a.test", "foreign=1; Domain=b.test", "suffix=1; Domain=test"]
        cookies += ["deep=1; Path=/deep", "secure=1; Secure", "stale=1; Max-Age=0", "brief=1"]
        site.routes["/"] = page("/forget", "/same", "/deep/x", "/leave", shop + "/sibling", site.url("/ip"))
        site.routes["/"].headers = [("Set-Cookie", cookie) for cookie in cookies]
        site.routes["/forget"] = with_cookie(page(), "brief=; Max-Age=0")
        site.routes["/leave"] = with_cookie(redirect(other + "/other"), "late=1")
        crawler.run(www, "--scope", "any", "--allow-private", "--threads", 1)
    sent = {r.target: set(r.headers.get("Cookie", "").replace("=1", "").split("; ")) for r in site.requests}
    assert sent["/same"] == {"own", "wide"} and sent["/deep/x"] == {"own", "wide", "deep"}
    assert sent["/sibling"] == {"wide"} and sent["/other"] == sent["/ip"] == {""}


def test_a_site_that_keeps_setting_cookies_is_sent_a_bounded_number(crawler):
    def greedy(request):
        return with_cookie(page(), f"c{request.target[1:]}={'v' * 100}")

    with Site({"/": page(*(f"/{n}" for n in range(200)))}, default=greedy) as site:
        crawler.run(site.url())
    last = site.requests[-1].headers["Cookie"]
    assert "c198=" in last and len(last) < 8190
