"""The owner's side of app access, and an app's view of itself."""

from datetime import datetime

from sqlalchemy import select, update

from hive_core.actions import Call, action
from hive_core.actions.manifest import EVERYONE
from hive_core.errors import Forbidden, NotFound
from hive_core.schema import Done, Id, Model
from hive_gateway.app_access import requests
from hive_gateway.app_access.capabilities import Capability, describe_all
from hive_gateway.app_access.tables import AccessRequestRow
from hive_gateway.events import NEEDS_YOU
from hive_gateway.gateway import Gateway
from hive_gateway.identity.principal import Principal


class Grant(Capability):
    expires_at: datetime | None


class App(Model):
    id: str
    app_name: str
    capabilities: list[str]
    grants: list[Grant]
    expires_at: datetime | None
    """When its last capability ends. Null if one has no end."""
    created_at: datetime
    last_used_at: datetime | None


class Apps(Model):
    apps: list[App]


class AccessRequest(Model):
    request_id: str
    app_name: str
    capabilities: list[Capability]
    reason: str | None
    sensitive: bool
    known: bool
    """It comes from an app that was allowed before, and that proved so with its token."""
    name_taken: bool
    """Another app already holds access under this name."""
    later: bool
    """The owner chose to decide later."""
    created_at: datetime
    expires_at: datetime


class AccessRequests(Model):
    requests: list[AccessRequest]


class Decided(Model):
    status: requests.RequestStatus


@action("apps.requests", "read", routes=["GET /api/app-access/pending"])
async def list_requests(call: Call) -> AccessRequests:
    """Lists the access requests that wait for the owner."""
    gateway = call.use(Gateway)
    names = {app.caller.name.casefold() for app in _apps(gateway)}
    rows = await call.db.scalars(select(AccessRequestRow).where(requests.is_pending()).order_by("created_at"))
    return AccessRequests(
        requests=[
            AccessRequest(
                request_id=row.id,
                app_name=row.app_name,
                capabilities=(asked := describe_all(row.capabilities)),
                reason=row.reason,
                sensitive=any(capability.sensitive for capability in asked),
                known=(known := row.app in gateway.directory.live),
                name_taken=not known and row.app_name.casefold() in names,
                later=row.later,
                created_at=row.created_at,
                expires_at=row.expires_at,
            )
            for row in rows
        ]
    )


@action("apps.decide", "admin", tool=False, routes=["POST /api/app-access/requests/{requestId}/decision"])
async def decide(call: Call, request_id: Id, decision: requests.Decision) -> Decided:
    """Answers an access request: `allow`, `allow-day` (24 hours), `deny`, or `later` to hide its card."""
    return Decided(status=await requests.decide(call.use(Gateway), request_id, decision))


@action("apps.list", "read", routes=["GET /api/app-access/apps"])
async def list_apps(call: Call) -> Apps:
    """Lists the apps that hold access: what each may do, until when, and when it last did."""
    return Apps(apps=sorted(map(_view, _apps(call.use(Gateway))), key=lambda app: app.created_at))


@action("apps.remove", "admin", routes=["DELETE /api/app-access/apps/{id}"])
async def remove(call: Call, id: Id) -> Done:
    """Cuts an app off from its next request on. Its runs stop, and its waiting calls are withdrawn."""
    gateway = call.use(Gateway)
    app = gateway.directory.live.get(f"app:{id}")
    if app is None:
        raise NotFound("There is no such app. `apps.list` shows their ids.")
    # Denied first: allowing one of its open requests would otherwise bring the app back.
    async with gateway.directory.change() as change:
        await change.db.execute(update(AccessRequestRow).filter_by(app=app.key, decision=None).values(decision="deny"))
    await gateway.end_callers([app])
    gateway.events.publish("apps")
    gateway.events.publish(NEEDS_YOU)
    return Done()


@action("apps.self", "read", capability=EVERYONE, tool=False, routes=["GET /api/app-access/self"])
async def own_access(call: Call) -> App:
    """Tells an app what it holds."""
    app = call.use(Gateway).directory.live.get(call.caller.key)
    if app is None or call.caller.kind != "app":
        raise Forbidden("This route describes an app's access. Send an app's token.", code="apps-only")
    return _view(app)


def _apps(gateway: Gateway) -> list[Principal]:
    return [app for app in gateway.directory.live.values() if app.caller.kind == "app" and app.is_live]


def _view(app: Principal) -> App:
    ends = app.live_grants()
    timed = [end for end in ends.values() if end]
    return App(
        id=app.caller.id,
        app_name=app.caller.name,
        capabilities=sorted(ends),
        grants=[Grant(**vars(capability), expires_at=ends[capability.id]) for capability in describe_all(sorted(ends))],
        expires_at=max(timed, default=None) if len(timed) == len(ends) else None,
        created_at=app.created_at,
        last_used_at=app.last_used_at,
    )
