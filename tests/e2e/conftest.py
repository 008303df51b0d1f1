"""Fixtures shared by the end-to-end tests, which drive the built programs over real sockets."""

import os
import subprocess
from pathlib import Path

import pytest
from crawling import Crawler

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FORAGER_BUILD", ROOT / "build" / "release"))


class Forager:
    """Runs the binary in a scratch folder, so its default data folder is private to the test."""

    def __init__(self, folder):
        self.binary = BUILD / "forager"
        self.folder = folder
        self.started = []

    def run(self, *args, status=0, timeout=60, **options):
        options.setdefault("text", True)
        argv = [self.binary, *map(str, args)]
        result = subprocess.run(argv, cwd=self.folder, capture_output=True, timeout=timeout, **options)
        assert result.returncode == status, result.stderr
        return result

    def start(self, *args, **options):
        """Starts a process that is killed, if it still runs, when the test ends."""
        options = {"text": True, "stderr": subprocess.PIPE, **options}
        self.started.append(subprocess.Popen([self.binary, *map(str, args)], cwd=self.folder, **options))
        return self.started[-1]


@pytest.fixture
def forager(tmp_path):
    runner = Forager(tmp_path)
    yield runner
    for process in runner.started:
        process.kill()
        process.wait()


@pytest.fixture
def crawler(forager):
    runner = Crawler(forager)
    yield runner
    runner.dns.close()
