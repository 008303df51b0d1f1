"""The dashboard, in a real browser."""

import os
import re
import shutil
import tempfile

import pytest
from api import Api, eventually
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from sites import Site, page, plain

from postgres import Postgres  # In bench/, which `sites` puts on the path.

MARKUP = "<script>document.title='run'</script><img src=x onerror=alert(1)>"


def start_browser(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    for flag in [*flags.split(), "disable-component-update", "no-proxy-server", f"user-data-dir={profile}"]:
        options.add_argument(f"--{flag}")
    # The page must work with no network at all.
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


@pytest.fixture(scope="module")
def shared_browser():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, start_browser(profile) as driver:
        yield driver


@pytest.fixture
def browser(shared_browser):
    shared_browser.set_window_size(1280, 1200)
    yield shared_browser
    shared_browser.get("about:blank")
    shared_browser.get_log("browser")


def find(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def shows(browser, selector, text):
    eventually(lambda: text in find(browser, selector).text)


def ask_why(browser, url):
    find(browser, "#why-url").clear()
    find(browser, "#why-url").send_keys(url + "\n")


def test_it_follows_and_steers_a_crawl(forager, browser):
    def numbered(request):
        return page(f"/{int(request.target[1:]) + 1}", "/", title=MARKUP)

    routes = {
        "/": page("/private", *(f"/{n}" for n in range(3000))),
        "/robots.txt": plain("User-agent: *\nDisallow: /private"),
    }
    with Site(routes, default=numbered) as site:
        api = Api(forager, "crawl", site.url(), "--delay", "50ms", "--no-sitemaps")
        browser.get(api.url)
        shows(browser, "#state", "Running")
        queue = find(browser, "#level").text
        eventually(lambda: find(browser, "#level").text != queue)
        eventually(
            lambda: browser.execute_script(
                "return Chart.getChart('rate-chart').data.datasets[0].data.some(p => p.y > 0)"
            )
        )
        shows(browser, "#hosts", "50 ms")
        shows(browser, "#skipped", "Robots")

        shows(browser, "#pages", MARKUP)
        ask_why(browser, site.url("/private"))
        shows(browser, "#why-answer", "Disallow: /private")
        ask_why(browser, site.url("/0"))
        shows(browser, "#why-answer", MARKUP)
        assert browser.find_elements(By.CSS_SELECTOR, "main script, main img") == []
        assert browser.title.endswith("Forager")

        find(browser, "#pause").click()
        shows(browser, "#state", "Paused")
        assert api.get("/stats")["crawl"]["state"] == "paused"
        find(browser, "#pause").click()
        shows(browser, "#state", "Running")

        browser.set_window_size(360, 800)
        eventually(
            lambda: browser.execute_script(
                "const e = document.documentElement; return e.scrollWidth <= e.clientWidth"
            )
        )
        # This covers a script's errors and the content security policy's refusals.
        assert browser.get_log("browser") == []

        api.process.terminate()
        shows(browser, "#state", "Offline")


def test_revisits_count_towards_the_rate(forager, browser):
    with Site({"/": page()}) as site:
        api = Api(forager, "crawl", site.url(), "--delay", 0, "--watch", "--revisit", "50ms")
        eventually(lambda: api.get("/stats")["revisit"]["unchanged"])
        browser.get(api.url)
        eventually(lambda: re.search("[1-9]", find(browser, "#rate").text))
        shows(browser, "#predicted", "under 0.001%")
        eventually(lambda: browser.find_elements(By.CSS_SELECTOR, "#pages button"))[0].click()
        shows(browser, "#why-answer", site.url())


def test_it_asks_for_the_token_and_shows_the_sets(forager, browser):
    api = Api(forager, "serve", token="sesame")
    browser.get(api.url)
    shows(browser, "#state", "Locked")
    find(browser, "#token").send_keys("wrong\n")
    shows(browser, "#login-problem", "not the token")
    find(browser, "#token").send_keys("sesame\n")
    shows(browser, "#no-sets", "curl")

    api.post("/v1/sets/%3Cb%3Ename/add", {"keys": ["a", "b", "a"]})
    shows(browser, "#sets", "<b>name 2 1")
    assert not find(browser, "#nodes-card").is_displayed()
    assert not find(browser, "#why").is_displayed() and not find(browser, "#pause").is_displayed()


def test_it_and_status_show_the_nodes_of_a_cluster(forager, browser):
    with Postgres(fsync="off") as database, Site({"/": page()}) as site:
        cluster = ["--cluster", database.url, "--cluster-name", "survey"]
        forager.run("crawl", site.url(), "-d", "first", "--delay", 0, "--listen", "off", *cluster)
        node = Api(forager, "crawl", "--watch", "-d", "second", *cluster)
        for api in (node, Api(forager, "serve", *cluster)):
            browser.get(api.url)
            shows(browser, "#nodes", "/first")
            shows(browser, "#nodes", "Idle")
            shows(browser, "#nodes-note", "1 of 2 running")
        said = forager.run("status", *cluster).stdout
    assert said.startswith("Cluster crawl 'survey': running") and database.url not in said
    assert re.search(r"stopped +0 +1 .*/first\n +idle +256 +0 .*/second\n", said)
