"""Starts `forager serve` with the Redis protocol, and talks to it."""

import re
import socket
import threading

import redis


class RedisServer:
    """`settings` are keys of the service section."""

    def __init__(self, forager, **settings):
        self.forager = forager
        self.settings = settings
        self.start()

    def start(self):
        options = [f"--set=service.{key}={value}" for key, value in self.settings.items()]
        self.process = self.forager.start("serve", "--listen", "off", "--resp", "127.0.0.1:0", *options)
        said = ""
        while not (found := re.search(r"Redis.* 127\.0\.0\.1:(\d+)", said)):
            line = self.process.stderr.readline()
            assert line, said
            said += line
        self.port = int(found[1])
        # A full pipe would stall the process.
        threading.Thread(target=self.process.stderr.read, daemon=True).start()

    def crash_and_restart(self):
        self.process.kill()
        self.process.wait()
        self.start()

    def client(self, **options):
        return redis.Redis("127.0.0.1", self.port, socket_timeout=60, **options)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)

    def exchange(self, request):
        """All that the server says to these bytes before it hangs up."""
        with self.connect() as connection:
            connection.sendall(request)
            connection.shutdown(socket.SHUT_WR)
            return connection.makefile("rb").read()

    def check(self, script):
        """Sends the inline commands of lines such as `PING => +PONG`. In replies, | stands for CRLF."""
        with self.connect() as connection:
            replies = connection.makefile("rb")
            for line in script.strip().splitlines():
                command, expected = (part.strip() for part in line.split(" =>"))
                connection.sendall(command.encode() + b"\r\n")
                lines = [replies.readline().decode().removesuffix("\r\n") for _ in expected.split("|")]
                assert (command, "|".join(lines)) == (command, expected)
