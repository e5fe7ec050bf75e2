"""`http.request`, against the tests' own servers."""

import base64
import gzip

import pytest

from tests.fakes.recording_server import RecordingServer, Reply
from tests.support.api import held, refused
from tests.support.install import free_port


def test_text_and_json_bodies_arrive_as_given(owner, receiver):
    owner.call("http.request", method="post", url=f"{receiver.url}/a?b=c", body="Grüße", headers={"X-Kind": "text"})
    reply = owner.call("http.request", method="PUT", url=receiver.url, body={"z": 1, "a": [None]})
    text, json = receiver.received
    assert (text.method, text.path, text.body, text.headers["x-kind"]) == ("POST", "/a?b=c", "Grüße", "text")
    assert (json.body, json.headers["content-type"]) == ('{"z":1,"a":[null]}', "application/json")
    assert (reply["status"], reply["headers"]["content-type"]) == (200, "application/json")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_a_loopback_server_that_was_not_allowed_is_refused(owner, host):
    with RecordingServer() as server:
        refused(owner.attempt("http.request", url=f"http://{host}:{server.server_port}"), 403, "address-refused")
        assert server.received == []


def test_a_redirect_is_judged_again_and_carries_no_credential(owner, receiver):
    with RecordingServer() as other:
        receiver.answer = lambda _: Reply("", 302, {"location": other.url, "set-cookie": "seen=1"})
        request = {"url": receiver.url, "headers": {"X-Api-Key": "mine", "Cookie": "a=b"}}
        refused(owner.attempt("http.request", **request), 403, "address-refused")
        owner.call("network.allow", host=other.host)
        assert owner.call("http.request", **request)["url"].startswith(other.url)
        owner.call("network.remove", host=other.host)
    assert not other.received[0].headers.keys() & {"x-api-key", "cookie"}
    owner.attempt("http.request", url=receiver.url)
    assert "cookie" not in receiver.received[-1].headers, "callers share no cookies"


def test_a_send_is_not_redirected(owner, receiver):
    receiver.answer = lambda _: Reply("", 307, {"location": "/elsewhere"})
    assert owner.call("http.request", method="POST", url=receiver.url, body="x")["status"] == 307
    assert len(receiver.received) == 1


@pytest.mark.parametrize("disguise", [{"body": "x"}, {"headers": {"X-HTTP-Method-Override": "DELETE"}}])
def test_a_get_that_is_really_a_send_asks(owner, receiver, disguise):
    owner.decide(held(owner.as_agent().attempt("http.request", url=receiver.url, **disguise)), "deny")


@pytest.mark.parametrize("headers", [{"X-Name": "a\r\nX-Added: b"}, {"Bad Name": "a"}, {"Host": "other.test"}])
def test_text_in_a_header_cannot_add_another(owner, receiver, headers):
    refused(owner.attempt("http.request", url=receiver.url, headers=headers), 422)


def test_a_refused_connection_is_a_plain_failure(owner):
    owner.call("network.allow", host=(host := f"127.0.0.1:{free_port()}"))
    refused(owner.attempt("http.request", method="POST", url=f"http://{host}"), 502, "request-failed")
    owner.call("network.remove", host=host)


def test_replies_are_decoded_and_bounded(owner, receiver):
    replies = {
        "/latin": Reply("Grüße".encode("latin-1"), headers={"content-type": "text/html; charset=ISO-8859-1"}),
        "/image": Reply(b"\x89PNG\x00\xff", headers={"content-type": "image/png"}),
        "/huge": Reply(gzip.compress(b"a" * 50 * 2**20), headers={"content-encoding": "gzip"}),
        "/loop": Reply("", 302, {"location": "/loop"}),
    }
    receiver.answer = lambda request: replies[request.path]
    assert owner.call("http.request", url=f"{receiver.url}/latin")["body"] == "Grüße"
    assert base64.b64decode(owner.call("http.request", url=f"{receiver.url}/image")["body"]) == b"\x89PNG\x00\xff"
    huge = owner.call("http.request", url=f"{receiver.url}/huge")
    assert (huge["truncated"], len(huge["body"])) == (True, 10 * 2**20)
    assert "redirects" in refused(owner.attempt("http.request", url=f"{receiver.url}/loop"), 502)["detail"]
