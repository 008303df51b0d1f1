"""The test servers themselves, seen through an independent client."""

import gzip
import html
import http.client
import re
import ssl
import subprocess
import time
from collections import Counter
from urllib.parse import urljoin, urlsplit

import pytest

from sites import Raw, Reply, SimWeb, Site, in_turn, make_certificate, page, servers


def get(connection, target, **headers):
    connection.request("GET", target, headers=headers)
    response = connection.getresponse()
    return response.status, response.read()


def test_a_site_follows_its_script_over_one_tls_connection(tmp_path):
    certificate = make_certificate(tmp_path, "IP:127.0.0.9")
    routes = {"/": page("/a?b&c"), "/flaky": in_turn(Reply(status=503), "fine")}
    with Site(routes, address="127.0.0.9", certificate=certificate) as site:
        trust = ssl.create_default_context(cafile=certificate.file)
        client = http.client.HTTPSConnection(site.address, site.port, context=trust)
        assert b'href="/a?b&amp;c"' in get(client, "/?query", Cookie="a=1")[1]
        assert [get(client, "/flaky")[0] for _ in range(3)] == [503, 200, 200]
        assert get(client, "/missing")[0] == 404
        assert site.requests[0].headers["cookie"] == "a=1"
        assert len({request.connection for request in site.requests}) == 1


def test_a_site_can_misbehave():
    cut = Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")
    with Site({"/cut": cut, "/reset": Raw(reset=True)}) as site:
        with pytest.raises(http.client.IncompleteRead):
            get(http.client.HTTPConnection(site.address, site.port), "/cut")
        with pytest.raises(ConnectionResetError, match="reset by peer"):
            get(http.client.HTTPConnection(site.address, site.port), "/reset")


def fetch(url, trust=None, headers=None):
    parts = urlsplit(url)
    client = http.client.HTTPConnection(parts.netloc)
    if trust:
        client = http.client.HTTPSConnection(parts.netloc, context=trust)
    client.request("GET", parts.path, headers={"Connection": "close", **(headers or {})})
    response = client.getresponse()
    return response, response.read()


def links_on(url, body):
    hrefs = re.findall(r'href="([^"]*)"', body.decode())
    return [re.split("[?#]", urljoin(url, html.unescape(href)))[0] for href in hrefs]


def walk(web):
    """Follows every link from the first seed. Gives each URL's status and body, and the failures met."""
    found, failures, queue = {web.seed: None}, Counter(), [web.seed]
    while queue:
        url = queue.pop()
        try:
            response, body = fetch(url)
            failure = response.status if response.status in (429, 503) else None
        except (ConnectionResetError, http.client.IncompleteRead) as error:
            failure = type(error)
        if failure:
            failures[failure] += 1
            response, body = fetch(url)
        found[url] = (response.status, body)
        for link in links_on(url, body):
            if link not in found:
                found[link] = None
                queue.append(link)
    return found, failures


def test_the_simulated_web_holds_what_it_says(tmp_path):
    with SimWeb(tmp_path, "demo", pages=403, hosts=7, latency_ms=0, failures=0.1) as web:
        found, failures = walk(web)
        expected, statuses = web.expected, Counter(status for status, _ in found.values())
        assert min(expected[kind] for kind in ("broken", "redirects", "disallowed", "outside")) > 0
        assert statuses == {
            200: 403,
            301: expected["redirects"],
            404: expected["broken"] + expected["disallowed"] + expected["outside"],
        }
        assert sum("/private/" in url for url in found) == expected["disallowed"]
        assert len(failures) == 4 and failures.total() == expected["failures"]
        assert len({body for status, body in found.values() if status == 200}) == 403
        assert web.totals()["pages"] == web.totals()["distinct_pages"] == 403
        assert len(web.log()) == len(found) + expected["failures"]


def test_simulated_pages_are_repeatable_and_like_real_ones(tmp_path):
    bodies, port = [], 0
    for seed in (1, 1, 2):
        with SimWeb(tmp_path, seed=seed, port=port) as web:
            bodies.append(fetch(web.seed)[1])
            port = web.port
    assert bodies[0] == bodies[1] != bodies[2]
    assert len(links_on(web.seed, bodies[0])) == 50
    assert len(bodies[0]) == pytest.approx(15_000, rel=0.03)
    assert 2.3 < len(bodies[0]) / len(gzip.compress(bodies[0])) < 4


def test_nearly_all_links_can_be_new(tmp_path):
    with SimWeb(tmp_path, pages=10**9, new_links=48) as web:
        children = links_on(web.seed, fetch(web.seed)[1])[1:49]
        assert len({link for url in children for link in links_on(url, fetch(url)[1])}) >= 48 * 48


def test_the_last_of_a_million_hosts_answers_over_tls_with_gzip(tmp_path):
    with SimWeb(tmp_path, tls=True, gzip=True, hosts=10**6, pages=10**6, page_bytes=9_000_000) as web:
        trust = ssl.create_default_context(cafile=web.ca_file)
        last = web.seeds()[-1]
        plain_body = fetch(last, trust)[1]
        assert len(plain_body) == pytest.approx(9_000_000, rel=0.01)
        assert gzip.decompress(fetch(last, trust, {"Accept-Encoding": "gzip"})[1]) == plain_body


def test_a_page_is_not_modified_until_it_changes(tmp_path):
    with SimWeb(tmp_path, changing=1, change_period_ms=10**9) as web:
        first, body = fetch(web.seed)
        conditional = {"If-None-Match": first.headers["ETag"]}
        assert fetch(web.seed, headers=conditional)[0].status == 304
        web.advance(32 * 10**6)
        changed, new_body = fetch(web.seed, headers=conditional)
        assert changed.status == 200 and new_body != body
        assert links_on(web.seed, new_body) == links_on(web.seed, body)


def test_latency_and_crawl_delay(tmp_path):
    with SimWeb(tmp_path, hosts=2, latency_ms=50, crawl_delay_ms=250, crawl_delay_every=2) as web:
        began = time.monotonic()
        first, second = (fetch(seed + "robots.txt")[1] for seed in web.seeds())
        assert began <= web.log()[0].time <= web.log()[1].time - 0.05
        assert b"Crawl-delay: 0.25\n" in first and b"Crawl-delay" not in second


@pytest.mark.parametrize("word", ["pagse=3", "pages=many", "broken=2", "hosts=0", "hosts=1001"])
def test_simweb_refuses_bad_settings(word):
    result = subprocess.run([servers.SIMWEB, word], input="", capture_output=True, text=True)
    assert result.returncode == 2 and "see simweb --help" in result.stderr
