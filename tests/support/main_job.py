"""The product's main job, for any way of running it."""

import json

from tests.support.api import Api, ok, refused
from tests.support.documents import pdf, upload, word


def run_main_job(owner, model_url, receiver_url, received, restart):
    """`model_url` serves `main_job_script`. Both URLs are as the install reaches them.

    `received()` lists what the receiver got, as dicts with `method` and `body`; the receiver answers `{"ok": true}`.
    `restart()` takes the whole install down and returns once it is healthy again.
    """
    refused(Api(owner.url).attempt("brain.search", query="boiler"), 401)
    app = owner.new_app("brain-read", "subagents", name="Household")

    files = [
        upload("boiler.pdf", pdf("Installation notes for the cellar.", "The boiler warranty ends on 14 March 2031.")),
        upload("contacts.docx", word("Contacts", "The heating engineer's phone number is 555 0142.")),
    ]
    fed = owner.call("brain.feed", files=files)
    assert [note["name"] for note in fed["imported"]] == ["boiler.pdf", "contacts.docx"], fed
    owner.new_agent(model_url)
    owner.call("network.allow", host=receiver_url)

    task = f"Find when the warranty ends and whom to call, and send both to {receiver_url}/answers"
    job_id = ok(app.post("/api/handoff", json={"action": "spawn-subagent", "task": task}))["jobId"]
    approval_id = app.job(job_id, "waiting")["approvalId"]
    facts = {"warranty": "14 March 2031", "phone": "555 0142"}
    [card] = owner.pending()
    assert (card["id"], card["action"], card["arguments"]["body"]) == (approval_id, "http.request", facts)
    refused(app.post(f"/api/approvals/{approval_id}", json={"decision": "allow"}), 403)

    restart()

    assert owner.pending() == [card]
    assert app.call("subagents.check", jobId=job_id)["status"] == "waiting"
    assert received() == []
    assert owner.decide(approval_id)["status"] == "done"
    assert owner.decide(approval_id)["result"]["status"] == 200

    job = ok(app.post("/api/handoff", json={"action": "await-subagent", "jobId": job_id, "timeoutSeconds": 90}))
    assert (job["status"], job["result"]) == ("done", 'Sent. The reply was: {"ok": true}')
    assert [(request["method"], json.loads(request["body"])) for request in received()] == [("POST", facts)]
    ledger = owner.call("activity.list", caller=f"run:{job_id}")["calls"]
    assert sorted(call["action"] for call in ledger if call["action"] != "models.call") == [
        *["brain.read"] * 2,
        *["brain.search"] * 2,
        "http.request",
    ]
    assert owner.call("runs.get", id=job_id)["steps"] == 4
