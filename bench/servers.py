"""The web servers that crawls are measured against. Real sites link outward, so they are served in a
network namespace that has only the loopback device."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import BUILD, HELPER_CORE, Command, start

SIMWEB = BUILD / "simweb" / "simweb"

# A prefix that runs a command in such a namespace. A user namespace lets anyone make one.
AS_ROOT = [] if os.geteuid() == 0 else ["--map-root-user"]
SET_UP = 'PATH="$PATH:/usr/sbin:/sbin"; ip link set lo up && exec "$@"'
ISOLATED = ["unshare", *AS_ROOT, "--net", "sh", "-c", SET_UP, "isolated"]


@dataclass(frozen=True)
class RealSite:
    root: Path
    front_page: str
    pages: int  # HTML pages that links lead to from the front page, in Debian 12's package.


REAL_SITES = {
    "cppreference": RealSite(Path("/usr/share/cppreference/doc/html"), "/en/index.html", 4389),
    "postgresql": RealSite(Path("/usr/share/doc/postgresql-doc-15/html"), "/index.html", 1169),
    "python": RealSite(Path("/usr/share/doc/python3.11/html"), "/index.html", 526),
}

NGINX_CONF = """
daemon off;
master_process off;
user root root;
pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
    include /etc/nginx/mime.types;
    log_format brief '$status\\t$sent_http_content_type\\t$request_uri';
    access_log access.log brief;
    log_not_found off;
    client_body_temp_path .; fastcgi_temp_path .; proxy_temp_path .; scgi_temp_path .; uwsgi_temp_path .;
    sendfile on;
    keepalive_requests 1000000;
    server {{ listen 127.0.0.1:8000; root "{root}"; }}
}}
"""


@dataclass(frozen=True)
class Nginx:
    origin = "http://127.0.0.1:8000"
    pid: int
    log: Path

    def beside(self, command: Command) -> list[str]:
        """The command, made to run in the server's namespace."""
        user = ["--user", "--preserve-credentials"] if AS_ROOT else []
        return ["nsenter", f"--target={self.pid}", "--net", *user, *map(str, command)]

    def take_log(self) -> list[tuple[int, str, str]]:
        """The status, type and target of each request since the last call."""
        rows = [line.split("\t") for line in self.log.read_text().splitlines()]
        self.log.write_text("")
        return [(int(status), content_type, target) for status, content_type, target in rows]


def html_pages(log: list[tuple[int, str, str]]) -> list[str]:
    return [target for status, content_type, target in log if (status, content_type) == (200, "text/html")]


@contextlib.contextmanager
def nginx(site: RealSite, core: int | None = HELPER_CORE) -> Iterator[Nginx]:
    """Serves a site in a namespace of its own."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "nginx.conf").write_text(NGINX_CONF.format(root=site.root))
        with start([*ISOLATED, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"], core) as server:
            try:
                # nginx writes this file once it is listening.
                deadline = time.monotonic() + 30
                while not (folder / "nginx.pid").exists():
                    if server.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError("nginx did not start")
                    time.sleep(0.01)
                yield Nginx(server.pid, folder / "access.log")
            finally:
                server.terminate()


class SimWeb:
    """Runs `simweb` with these settings (see `simweb --help`) until the `with` block ends."""

    core: int | None = HELPER_CORE

    def __init__(self, *preset: str, **settings: object) -> None:
        words = [f"{k}={json.dumps(v) if isinstance(v, bool) else v}" for k, v in settings.items()]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = start([SIMWEB, *preset, *words], self.core, **pipes)
        self.expected = self._read()
        self.port: int = self.expected["port"]
        self.seed: str = self.expected["seed"]

    def _read(self) -> Any:
        assert self.process.stdout
        return json.loads(self.process.stdout.readline())

    def totals(self) -> Any:
        """Counts of `requests`, `pages`, `distinct_pages`, `not_modified` and `bytes` so far."""
        return self.advance(0)

    def advance(self, seconds: float) -> Any:
        """Ages the pages, so that those which change do."""
        print(round(seconds * 1000), file=self.process.stdin, flush=True)
        return self._read()

    def close(self) -> None:
        self.process.communicate(timeout=10)

    def __enter__(self) -> "SimWeb":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


@dataclass(frozen=True)
class Hit:
    time: float  # Comparable with time.monotonic().
    host: str
    target: str
    status: int  # 0 for a reset or a cut body.


def read_log(path: Path) -> list[Hit]:
    """The requests in simweb's `log_file`, in order of arrival."""
    rows = map(str.split, path.read_text().splitlines())
    return [Hit(float(when), host, target, int(status)) for when, host, target, status in rows]


def successive_hits(log: list[Hit]) -> Iterator[tuple[Hit, Hit]]:
    """Each request that has one before it on the same host, after that one."""
    last: dict[str, Hit] = {}
    for hit in log:
        if hit.host in last:
            yield last[hit.host], hit
        last[hit.host] = hit
