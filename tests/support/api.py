"""Plain HTTP to a gateway, so that tests see what any outside program would."""

import time
from secrets import token_hex

import httpx

APP_REQUEST = {"x-hivemindos-app-request": "1"}


def unique(prefix):
    """Tests share an install, so each makes names of its own."""
    return f"{prefix}-{token_hex(4)}"


def eventually(check, seconds=45, what=None):
    """Polls until `check` returns something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, f"{what or check} did not happen in {seconds} s; last: {found!r}"
        time.sleep(0.05)
    return found


def ok(response):
    assert response.status_code == 200, f"{response.status_code}: {response.text[:2000]}"
    return response.json()


def refused(response, status, code=None):
    """Asserts an RFC 9457 problem, and returns it."""
    assert response.status_code == status, f"{response.status_code}: {response.text[:2000]}"
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["detail"]
    assert code in (None, problem["code"]), problem
    return problem


def held(response):
    """Asserts that the call waits for the owner, and returns the approval's id."""
    assert response.status_code == 202, f"{response.status_code}: {response.text[:2000]}"
    assert response.json()["status"] == "needs-approval"
    return response.json()["approvalId"]


_TRANSPORT = httpx.HTTPTransport(limits=httpx.Limits(max_connections=None, keepalive_expiry=2))


class Api(httpx.Client):
    """One caller."""

    def __init__(self, url, token=None):
        self.url, self.token = url, token
        headers = {"authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=120, transport=_TRANSPORT, trust_env=False)

    def attempt(self, action, /, *, idempotency_key=None, **arguments):
        headers = {"idempotency-key": idempotency_key} if idempotency_key else {}
        return self.post(f"/api/actions/{action}", json=arguments, headers=headers)

    def call(self, action, /, **arguments):
        return ok(self.attempt(action, **arguments))

    def job(self, job_id, *statuses, seconds=45):
        """Waits until the job has one of these statuses."""

        def check():
            job = self.call("subagents.check", jobId=job_id)
            assert job["status"] in statuses or job["status"] not in ("done", "failed", "cancelled"), job
            return job if job["status"] in statuses else None

        return eventually(check, seconds, f"job status {statuses}")


class Owner(Api):
    def decide(self, approval_id, decision="allow"):
        return ok(self.post(f"/api/approvals/{approval_id}", json={"decision": decision}))

    def pending(self):
        return ok(self.get("/api/approvals", params={"status": "pending"}))["approvals"]

    def new_app(self, *capabilities, name=None, decision="allow"):
        """An app that asked for these capabilities and was allowed."""
        stranger = Api(self.url)
        ask = {"appName": name or unique("App"), "capabilities": capabilities}
        asked = ok(stranger.post("/api/app-access/requests", json=ask, headers=APP_REQUEST))
        path = f"/api/app-access/requests/{asked['requestId']}"
        ok(self.post(f"{path}/decision", json={"decision": decision}))
        secret = {"x-hivemindos-app-request-secret": asked["pickup"]["secret"]}
        return Api(self.url, ok(stranger.get(path, headers=APP_REQUEST | secret))["token"])

    def new_agent(self, model_url="http://127.0.0.1:9", api="openai", key_name=None, **settings):
        """An agent with a model endpoint of its own. Returns the id that both have."""
        id = unique("agent")
        self.call("models.add", id=id, api=api, baseUrl=model_url, model="scripted", keyName=key_name)
        self.call("agents.create", **{"id": id, "name": id, "model": id} | settings)
        return id

    def as_agent(self, agent_id=None):
        agent = Api(self.url, self.call("agents.token", agentId=(agent_id := agent_id or self.new_agent()))["token"])
        agent.id = agent_id
        return agent
