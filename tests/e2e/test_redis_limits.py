"""The Redis port's guards and limits."""

import contextlib

import pytest
import redis
from redis_server import RedisServer


def test_a_token_is_needed_for_everything(forager):
    server = RedisServer(forager, token="secret")
    wrong = "-WRONGPASS invalid username-password pair or user is disabled."
    server.check(
        f"""
        SADD s a => -NOAUTH Authentication required.
        MULTI => -NOAUTH Authentication required.
        AUTH secre => {wrong}
        AUTH admin secret => {wrong}
        HELLO 3 AUTH default x => {wrong}
        PING => -NOAUTH Authentication required.
        AUTH secret => +OK
        SCARD s => :0
        """
    )
    large = b"*3\r\n$4\r\nSADD\r\n$1\r\ns\r\n$100000\r\n" + bytes(100_000) + b"\r\n"
    assert server.exchange(large) == b"-ERR Protocol error: a command is at most 16384 bytes\r\n"
    assert server.exchange(b"AUTH secret\r\n" + large) == b"+OK\r\n:1\r\n"
    assert server.client(password="secret").scard("s") == 1


@pytest.mark.parametrize("first_line", [b"POST / HTTP/1.1", b"PUT /x HTTP/1.1", b"GET /' HTTP/1.1"])
def test_an_http_request_is_hung_up_on(forager, first_line):
    server = RedisServer(forager)
    assert server.exchange(first_line + b"\r\nHost: 127.0.0.1\r\n\r\nSADD s a\r\n") == b""
    assert server.client().dbsize() == 0


def test_sizes_past_the_limits_are_refused(forager):
    server = RedisServer(forager, max_body=4096, max_batch=10, max_sets=2, max_filter_memory=20_000)
    client = server.client()
    for command, message in [
        (["SADD", "s", "x" * 100_000], "at most 4096 bytes"),
        (["SADD", "s", *range(100)], "at most 10 items"),
        (["SADD", "s" * 2000, "x"], "at most 1024 bytes"),
        (["BF.RESERVE", "b", "0.0001", 2**30], "Insufficient memory"),
        (["CF.RESERVE", "c", 2**30], "Insufficient memory"),
    ]:
        with pytest.raises(redis.ResponseError, match=message):
            server.client().execute_command(*command)
    assert client.execute_command("BF.RESERVE", "b", "1e-9", 1, "EXPANSION", 32768)
    assert (
        server.exchange(b"BF.MADD b x y x\n") == b"*3\r\n:1\r\n-ERR problem inserting into filter\r\n:0\r\n"
    )
    assert client.sadd("s", *range(10)) == 10
    with pytest.raises(redis.ResponseError, match="service.max_sets"):
        client.sadd("t", "x")


def test_extra_clients_are_turned_away_and_idle_ones_dropped(forager):
    server = RedisServer(forager, max_connections=1, idle_timeout="2s")
    with server.connect() as first, server.connect() as second:
        assert second.makefile("rb").read() == b"-ERR max number of clients reached\r\n"
        first.sendall(b"PING\r\n")
        assert first.makefile("rb").read() == b"+PONG\r\n"
    assert server.client().ping()


def test_a_long_pipeline_is_served_but_a_client_that_never_reads_is_dropped(forager):
    server = RedisServer(forager)
    echo = b"*2\r\n$4\r\nECHO\r\n$1000000\r\n" + bytes(1_000_000) + b"\r\n"
    assert len(server.exchange(echo * 30)) == 30 * 1_000_012
    sent = 0
    with server.connect() as connection, contextlib.suppress(ConnectionError):
        for sent in range(300):
            connection.sendall(echo)
    assert sent < 150
    assert server.client().ping()
