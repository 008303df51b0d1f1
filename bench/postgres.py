"""A throwaway PostgreSQL server for the cluster's benchmark and tests. It listens only on a Unix socket in
its own scratch folder, and leaves nothing behind."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import start

# The superuser needs no password, since only the folder's owner and root can reach the socket.
ACCESS = "local all postgres trust\nlocal all all scram-sha-256\n"


def programs() -> Path:
    """The folder of the newest server installed. Debian keeps it off PATH."""
    found = [initdb.parent for initdb in Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    if not found:
        raise RuntimeError("PostgreSQL's server is not installed. Run scripts/setup test.")
    return max(found, key=lambda folder: float(folder.parent.name))


def account() -> dict[str, Any]:
    """Popen's options for the server, which refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    users = {user.pw_name: user for user in pwd.getpwall()}
    user = users.get("postgres") or users["nobody"]
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


class Postgres:
    """Runs until the `with` block ends. `settings` are the server's."""

    def __init__(self, core: int | None = None, **settings: object) -> None:
        self.core = core
        self.settings = settings
        self.process: "subprocess.Popen[bytes] | None" = None

    def __enter__(self) -> "Postgres":
        # Not under the caller's folder, which the server's user may be unable to enter.
        self.folder = Path(tempfile.mkdtemp(prefix="forager-pg-"))
        self.url = self.url_for("postgres")
        try:
            if owner := account():
                os.chown(self.folder, owner["user"], owner["group"])
            initdb = [programs() / "initdb", *"-D data -U postgres -A trust -E UTF8 --no-locale -N".split()]
            subprocess.run(list(map(str, initdb)), stdout=subprocess.DEVNULL, check=True, **self._place())
            (self.folder / "data" / "pg_hba.conf").write_text(ACCESS)
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def _place(self) -> dict[str, Any]:
        return {"cwd": self.folder, **account()}

    def url_for(self, login: str) -> str:
        return f"postgresql://{login}@/postgres?host={self.folder}&port=5432"

    def start(self) -> None:
        settings = {**self.settings, "listen_addresses": "", "unix_socket_directories": self.folder}
        command = [programs() / "postgres", "-D", "data", "-p", 5432]
        command += [f"--{name}={value}" for name, value in settings.items()]
        with (self.folder / "log").open("a") as log:
            self.process = start(command, self.core, stderr=log, **self._place())
        deadline = time.monotonic() + 60
        while subprocess.run([programs() / "pg_isready", "-q", "-d", self.url]).returncode != 0:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"PostgreSQL did not start\n{self.log()}")
            time.sleep(0.05)

    def crash(self) -> None:
        """Stops at once and without a checkpoint, so the next start() has to recover."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def psql(self) -> list[str]:
        return [str(programs() / "psql"), "-XqAt", "-F\x1f", "-vON_ERROR_STOP=1", "-d", self.url]

    def rows(self, sql: str) -> list[list[str]]:
        output = subprocess.check_output([*self.psql(), "-c", sql], text=True)
        return [line.split("\x1f") for line in output.splitlines()]

    def number(self, sql: str) -> int:
        return int(self.rows(sql)[0][0] or 0)

    def cpu(self) -> float:
        """Seconds so far, user and system, of all the server's processes, living or ended."""
        assert self.process
        ticks = 0
        for path in Path("/proc").glob("[0-9]*/stat"):
            try:
                fields = path.read_text().rpartition(")")[2].split()
            except OSError:
                continue
            if self.process.pid in (int(path.parent.name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
        return ticks / os.sysconf("SC_CLK_TCK")
