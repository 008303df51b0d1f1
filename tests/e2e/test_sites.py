"""The test servers themselves, seen through an independent client."""

import http.client
import ssl

import pytest

from sites import Raw, Reply, Site, in_turn, make_certificate, page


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
