"""One MCP client's standing as an app: its token, and what it has asked the owner for."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from pathlib import Path

import anyio
from pydantic import BaseModel, ValidationError

from hive_cli.mcp_bridge.files import digest, try_lock
from hive_client import AsyncHive, NotFound, Unavailable
from hive_client.conversation import access_refused
from hive_client.shapes import AccessRequest
from hive_core.keys import write_private

QUIET_SECONDS = 120
"""After a denial, the owner is not asked the same thing again for this long."""
_POLL_SECONDS = 0.5


class _Asked(BaseModel):
    id: str
    secret: str
    expires_at: datetime
    status: str = "pending"
    answered_at: float = 0

    @property
    def request(self) -> AccessRequest:
        return {"requestId": self.id, "pickup": {"secret": self.secret}, "expiresAt": self.expires_at.isoformat()}


class _Memory(BaseModel):
    app_name: str
    token: str | None = None
    asked: dict[str, _Asked] = {}
    """The latest request for each capability."""


class Access:
    def __init__(self, folder: Path, app_name: str) -> None:
        self._name, self._path = app_name, folder / f"{digest(app_name)}.json"

    @property
    def token(self) -> str | None:
        return self._read().token

    async def obtain(
        self, hive: AsyncHive, capability: str, tool: str, report: Callable[[str], None], *, is_known: bool
    ) -> None:
        """Returns once the call that `hive.token` was not enough for is worth making again."""
        refused_token, awaited = hive.token, None
        while True:
            async with self._changing() as memory:
                await self._collect_answers(hive, memory)
                asked = memory.asked.get(capability)
                if memory.token != refused_token or (asked and asked.id == awaited and asked.status == "allowed"):
                    return
                if asked and asked.status == "denied" and time.time() < asked.answered_at + QUIET_SECONDS:
                    raise access_refused("denied", f"Do not retry: go on without {tool}, or tell the user.")
                if asked and asked.status == "expired" and asked.id == awaited:
                    raise access_refused("expired", f"Calling {tool} again asks again.")
                waiting = {name: one for name, one in memory.asked.items() if one.status == "pending"}
                # Two requests without a valid token would become two apps, so the second waits for the first.
                if capability not in waiting and (is_known or not waiting):
                    waiting[capability] = memory.asked[capability] = await self._ask(hive, capability, tool)
                awaited = waiting[capability].id if capability in waiting else None
                report(
                    f"Waiting for the owner to allow {self._name} in HivemindOS: "
                    f"answer the card, or run `hive allow {awaited or next(iter(waiting.values())).id}`."
                )
            await anyio.sleep(_POLL_SECONDS)

    async def _ask(self, hive: AsyncHive, capability: str, tool: str) -> _Asked:
        request = await hive.ask_for_access(self._name, [capability], f"To use the tool {tool}.")
        expires_at = datetime.fromisoformat(request["expiresAt"])
        return _Asked(id=request["requestId"], secret=request["pickup"]["secret"], expires_at=expires_at)

    async def _collect_answers(self, hive: AsyncHive, memory: _Memory) -> None:
        for asked in (one for one in memory.asked.values() if one.status == "pending"):
            try:
                answer = await hive.check_access(asked.request)
            except NotFound:
                answer = {"status": "expired"}
            except Unavailable:  # The request outlives a restart, so an outage only counts once it has expired.
                if time.time() > asked.expires_at.timestamp():
                    raise
                return
            asked.status, asked.answered_at = answer["status"], min(time.time(), asked.expires_at.timestamp())
            memory.token = answer.get("token", memory.token)

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[_Memory]:
        while (lock := try_lock(self._path.with_suffix(".lock"))) is None:
            await anyio.sleep(0.02)
        # A secret or a token is sent once only, so a client that gives up must not interrupt its saving.
        with lock, anyio.CancelScope(shield=True):
            memory = self._read()
            before = memory.model_dump_json()
            try:
                yield memory
            finally:
                if (after := memory.model_dump_json()) != before:
                    write_private(self._path, after)

    def _read(self) -> _Memory:
        with suppress(FileNotFoundError, ValidationError):  # Either way, the owner is asked again.
            return _Memory.model_validate_json(self._path.read_bytes())
        return _Memory(app_name=self._name)
