import re
import ssl

import httpx
import pytest

from tests.support.api import Api, eventually, refused
from tests.support.browser import PASSWORD, code_in, new_code, signed_in
from tests.support.install import free_port


def is_signed_in(browser):
    return browser.get("/api/status").status_code == 200


def test_the_printed_link_makes_the_account_once_and_the_session_survives_a_restart(new_hive):
    tls_port = free_port()
    hive = new_hive(HIVE_BIND="127.0.0.1", HIVE_TLS_PORT=str(tls_port)).start()
    local, secure = eventually(lambda: re.findall(r"https?://\S+/setup\?code=\S+", hive.log))
    code = code_in(local)
    assert (local, secure) == (f"{hive.url}/setup?code={code}", f"https://127.0.0.1:{tls_port}/setup?code={code}")
    browser = Api(hive.url)
    assert "owner.signInLink" in browser.get("/sign-in").text
    assert browser.post("/sign-in", data={"password": ""}).status_code == 401
    refused(Api(hive.url, code).get("/api/status"), 401)
    refused(browser.get("/api/status", headers={"cookie": f"hive_session_{hive.port}={code}"}), 401)
    assert code not in hive.stored_text()

    assert browser.get(local).status_code == 200, "looking at the link does not use it up"
    short = browser.post("/setup", data={"code": code, "password": "short"})
    assert (short.status_code, "at least 10 characters" in short.text) == (422, True)
    made = browser.post("/setup", data={"code": code, "password": PASSWORD})
    assert (made.status_code, made.headers["location"]) == (303, "/")
    cookie = made.headers.get_list("set-cookie")[0]
    assert cookie.split("; ")[1:] == ["HttpOnly", "Max-Age=2592000", "Path=/", "SameSite=lax"]
    assert Api(hive.url).post("/setup", data={"code": code, "password": "another password"}).status_code == 403
    session = browser.cookies[f"hive_session_{hive.port}"]
    refused(Api(hive.url, session).get("/api/status"), 401)
    stored = hive.stored_text()
    assert "$argon2id$" in stored and PASSWORD not in stored and session not in stored

    trust = ssl.create_default_context(cafile=hive.home / "private/gateway/tls.pem")
    with httpx.Client(base_url=f"https://127.0.0.1:{tls_port}", verify=trust, trust_env=False) as remote:
        assert "Secure" in remote.post("/sign-in", data={"password": PASSWORD}).headers.get_list("set-cookie")[0]
        assert is_signed_in(remote)
        with hive.database("gateway") as db:
            db.execute("UPDATE tokens SET expires_at = now() WHERE expires_at = (SELECT max(expires_at) FROM tokens)")
        hive.kill_part("gateway")
        hive.wait_until_healthy()
        assert is_signed_in(browser)
        assert not is_signed_in(remote), "its session ran out"
    eventually(lambda: hive.log.count("HivemindOS is ready") == 2)
    assert hive.log.count("/setup?code=") == 2, "no new link once there is an account"


def test_a_new_link_resets_the_password_and_ends_every_session(hive):
    before = signed_in(hive, "the forgotten one")
    replaced = new_code(hive)
    code = new_code(hive)
    assert is_signed_in(before)
    assert Api(hive.url).get("/setup", params={"code": replaced}).status_code == 403
    assert code not in hive.stored_text() + str(hive.owner.call("activity.list"))

    after = signed_in(hive)
    assert (is_signed_in(before), is_signed_in(after), is_signed_in(hive.owner)) == (False, True, True)
    assert before.post("/sign-in", data={"password": "the forgotten one"}).status_code == 401
    decomposed = "cre\u0300me bru\u0302le\u0301e at nine"
    assert before.post("/sign-in", data={"password": decomposed}).status_code == 303


def test_a_link_expires(hive):
    browser, code = signed_in(hive), new_code(hive)
    with hive.database("gateway") as db:
        db.execute("UPDATE sign_in_links SET expires_at = now()")
    assert browser.post("/setup", data={"code": code, "password": PASSWORD}).status_code == 403


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("/runs?status=done", "/runs?status=done"),
        *((path, "/") for path in ("//other.test", "/\\other.test", "https://other.test", "/\t/other.test", "")),
    ],
)
def test_next_stays_on_this_site(hive, asked, reached):
    reply = signed_in(hive).post("/sign-in", data={"password": PASSWORD, "next": asked})
    assert (reply.status_code, reply.headers["location"]) == (303, reached)
