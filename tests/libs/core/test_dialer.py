"""The outbound check, with an injected resolver. Nothing here connects to anything but a test's own server."""

import asyncio
from ipaddress import IPv6Address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_core.errors import Forbidden, Unavailable
from hive_core.network.addresses import as_address, is_public, parse_host
from hive_core.network.dialer import Dialer
from hive_core.network.http import http_client
from tests.fakes.recording_server import RecordingServer, Reply

PUBLIC = "93.184.216.34"


def dialer_with(names, allowed=()):
    async def resolver(host, port):
        return names[host]() if callable(names[host]) else names[host]

    dialer = Dialer(resolver)
    dialer.open(allowed)
    return dialer


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.0.9",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "192.0.0.9",
        "::",
        "::1",
        "fe80::1",
        "fd00::1",
        "ff02::1",
        "::ffff:127.0.0.1",
        "::127.0.0.1",
        "64:ff9b::a00:1",
        "2002:7f00:1::",
    ],
)
def test_a_name_with_any_private_address_is_refused(address):
    with pytest.raises(Forbidden, match=r"network\.allow"):
        asyncio.run(dialer_with({"site.test": [PUBLIC, address]}).addresses("site.test", 443))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_does_not_change_its_verdict(address):
    sixtofour = IPv6Address(b"\x20\x02" + address.packed + bytes(10))
    for wrapped in (f"::ffff:{address}", f"64:ff9b::{address}", str(sixtofour)):
        assert is_public(as_address(wrapped)) == is_public(address)


def test_an_allowance_covers_its_host_and_port_alone():
    names = {"nas.test": ["10.0.0.5"], "alias.test": ["10.0.0.5"], "site.test": [PUBLIC]}
    dialer = dialer_with(names, allowed=["nas.test:8080"])
    assert asyncio.run(dialer.addresses("nas.test", 8080)) == ["10.0.0.5"]
    assert asyncio.run(dialer.addresses("site.test", 443)) == [PUBLIC]
    for host, port in (("nas.test", 22), ("alias.test", 8080), ("10.0.0.5", 8080)):
        with pytest.raises(Forbidden):
            asyncio.run(dialer.addresses(host, port))


def test_the_dialer_is_closed_until_it_has_the_rules():
    with pytest.raises(Unavailable):
        asyncio.run(Dialer().addresses(PUBLIC, 443))


def test_it_connects_to_the_address_that_it_judged_and_judges_each_redirect():
    async def scenario(first):
        answers = iter([["127.0.0.1"], ["127.0.0.2"]])
        dialer = dialer_with({"moving.test": lambda: next(answers)}, allowed=[first.host])
        async with http_client(dialer) as client:
            with pytest.raises(Forbidden):
                await client.get(f"http://moving.test:{first.server_port}", follow_redirects=True)
            with pytest.raises(Forbidden):
                await client.get(f"http://moving.test:{first.server_port}")

    with RecordingServer() as second, RecordingServer(lambda _: Reply("", 302, {"location": second.url})) as first:
        asyncio.run(scenario(first))
        assert [request.headers["host"] for request in first.received] == [f"moving.test:{first.server_port}"]
        assert second.received == []


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (" NAS.Local. ", "nas.local"),
        ("nas.local:8080", "nas.local:8080"),
        ("http://10.0.0.5:81/admin", "10.0.0.5:81"),
        ("https://nas.local", "nas.local:443"),
        ("0:0::1", "[::1]"),
        ("[::1]:80", "[::1]:80"),
        ("bücher.local", "xn--bcher-kva.local"),
    ],
)
def test_a_host_is_read_as_people_type_it(typed, stored):
    assert parse_host(typed) == stored


@pytest.mark.parametrize("typed", ["", "*", "10.0.0.0/8", "nas:99999", "nas:0", "a b", "*.local"])
def test_what_is_not_one_host_is_refused(typed):
    with pytest.raises(ValueError, match="one host"):
        parse_host(typed)
