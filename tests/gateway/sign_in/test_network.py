"""Guessing, reverse proxies, and pages of other sites."""

import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.fakes.recording_server import RecordingServer, Reply
from tests.support.api import APP_REQUEST, Api, ok, refused
from tests.support.browser import PASSWORD, new_code, signed_in
from tests.support.programs import absent

PROXY_ADDRESS = "127.0.0.2"
SITE = "hive.home.test"


class Proxy(RecordingServer):
    """Like one that ends TLS. Its visitors all come from loopback, so `x-visitor` says whom each stands for."""

    def __init__(self, upstream):
        self.upstream = httpx.Client(base_url=upstream, transport=httpx.HTTPTransport(local_address=PROXY_ADDRESS))
        super().__init__()

    def answer(self, request):
        chain = filter(None, (request.headers.get("x-forwarded-for"), request.headers["x-visitor"]))
        headers = request.headers | {"x-forwarded-for": ", ".join(chain), "x-forwarded-proto": "https"}
        sent = httpx.Request(
            request.method, self.upstream.base_url.join(request.path), headers=headers, content=request.body
        )
        reply = self.upstream.send(sent)
        first_of_each = dict(reversed(reply.headers.multi_items()))
        return Reply(reply.content, reply.status_code, first_of_each)

    def visitor(self, address):
        client = Api(self.url)
        client.headers.update({"host": SITE, "x-visitor": address})
        return client


@pytest.fixture
def behind_proxy(new_hive):
    try:
        socket.create_server((PROXY_ADDRESS, 0)).close()
    except OSError:
        absent(f"the loopback address {PROXY_ADDRESS}")
    hive = new_hive(HIVE_HOSTS=SITE, HIVE_TRUSTED_PROXIES=f"{PROXY_ADDRESS}/32").start()
    with Proxy(hive.url) as proxy:
        yield hive, proxy


def attempt(client, password="a wrong guess", **headers):
    return client.post("/sign-in", data={"password": password}, headers=headers)


def test_sign_in_and_its_limits_through_a_reverse_proxy(behind_proxy):
    hive, proxy = behind_proxy
    known_browser = signed_in(hive)
    owner = proxy.visitor("192.0.2.1")
    reply = attempt(owner, PASSWORD, origin=f"https://{SITE}")
    assert (reply.status_code, reply.headers["location"]) == (303, "/")
    assert "Secure" in reply.headers["set-cookie"]
    ok(owner.get("/api/status", headers={"cookie": reply.headers["set-cookie"].partition(";")[0]}))
    refused(owner.get("/api/app-access/requests", headers=APP_REQUEST), 403, "local-only")

    # From outside the proxy's range, forwarded headers count for nothing.
    direct = attempt(Api(hive.url), PASSWORD, **{"x-forwarded-proto": "https"})
    assert direct.status_code == 303 and "Secure" not in direct.headers["set-cookie"]
    for client in (Api(hive.url), proxy.visitor("192.0.2.2")):
        with ThreadPoolExecutor(8) as pool:
            replies = pool.map(lambda n, one=client: attempt(one, **{"x-forwarded-for": f"198.51.100.{n}"}), range(8))
        assert sorted(reply.status_code for reply in replies) == [401] * 5 + [429] * 3
        held_up = attempt(client, PASSWORD)
        assert held_up.status_code == 429 and 0 < int(held_up.headers["retry-after"]) <= 300
    assert attempt(owner, PASSWORD).status_code == 303, "another visitor's guesses are not held against the owner"

    guesses = [proxy.visitor(f"203.0.113.{n}").post("/setup", data={"code": "guess"}).status_code for n in range(22)]
    assert guesses == [403] * 20 + [429] * 2
    assert attempt(owner, PASSWORD).status_code == 429
    assert attempt(owner, PASSWORD, cookie=f"hive_browser_{hive.port}=made.up").status_code == 429
    # Two ways in stay open, whatever strangers do.
    assert attempt(known_browser, PASSWORD).status_code == 303
    assert owner.post("/setup", data={"code": new_code(hive), "password": PASSWORD}).status_code == 303


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"origin": "http://other.test"}, "cross-origin"),
        ({"origin": "null"}, "cross-origin"),
        ({"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}, "cross-origin"),
        ({"host": "rebound.test", "origin": "http://rebound.test"}, "unknown-host"),
    ],
)
def test_another_site_can_call_nothing_even_with_the_cookie(hive, headers, code):
    browser = signed_in(hive)
    for path in ("/", "/live/events", "/api/status", "/sign-in", "/docs"):
        refused(browser.get(path, headers=headers), 403, code)
    for path in ("/sign-in", "/setup", "/sign-out", "/do/env.list"):
        refused(browser.post(path, data={"password": PASSWORD, "code": new_code(hive)}, headers=headers), 403, code)


def test_a_session_changes_nothing_without_its_csrf_token(hive):
    browser = signed_in(hive)
    for path in ("/sign-out", "/do/env.list", "/needs-you/decide", "/api/actions/env.list"):
        refused(browser.post(path), 403, "csrf")


def test_a_stream_ends_with_its_session(hive):
    browser = signed_in(hive)
    with browser.stream("GET", "/live/events") as stream:
        lines = stream.iter_lines()
        assert next(lines) == 'data: ["*"]'
        signed_in(hive)
        assert "event: signed-out" in list(lines)
    refused(browser.get("/live/events"), 401)
