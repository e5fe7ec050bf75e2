"""The owner's account: a link sets its password, and the password opens a session."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from hive_core.callers import OWNER
from hive_core.errors import Forbidden, Invalid, Unauthorized
from hive_core.keys import new_token, token_hash
from hive_core.schema import now
from hive_gateway.gateway import Gateway
from hive_gateway.identity.directory import SESSION
from hive_gateway.sign_in.tables import AccountRow, LinkRow

LINK_LASTS = timedelta(hours=24)
SESSION_LASTS = timedelta(days=30)
SHORTEST_PASSWORD = 10
SESSIONS = "sessions"
"""The topic that says a session has ended."""

_hasher = PasswordHasher()
_hashing = ThreadPoolExecutor(1, "argon2")  # One at a time: each hash takes 64 MiB.


class DeadLink(Forbidden):
    def __init__(self) -> None:
        super().__init__("This link was already used, has expired or is incomplete.", code="dead-link")


async def has_password(gateway: Gateway) -> bool:
    async with gateway.database.session() as db:
        return await _password_hash(db) is not None


async def new_link(gateway: Gateway, *, void_others: bool) -> str:
    """The path and query of a new one-time link."""
    code = new_token("setup")
    async with gateway.database.transaction() as db:
        await db.execute(delete(LinkRow) if void_others else delete(LinkRow).where(LinkRow.expires_at < now()))
        db.add(LinkRow(hash=token_hash(code), expires_at=now() + LINK_LASTS))
    return f"/setup?code={code}"


async def is_live_link(gateway: Gateway, code: str) -> bool:
    async with gateway.database.session() as db:
        return await _link_exists(db, code)


async def set_password(gateway: Gateway, code: str, password: str) -> str:
    """Uses up every link, ends every session, and returns a new one."""
    if len(password) < SHORTEST_PASSWORD:
        raise Invalid(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    hashed = await asyncio.wrap_future(_hashing.submit(_hasher.hash, _normal(password)))
    owner = gateway.directory.owner
    async with gateway.directory.change() as change:
        if not await _link_exists(change.db, code):
            raise DeadLink
        await change.db.execute(delete(LinkRow))
        await change.db.merge(AccountRow(caller=OWNER, password_hash=hashed))
        await change.revoke(owner)
        session = change.mint(owner, SESSION, now() + SESSION_LASTS)
    gateway.events.publish(SESSIONS)
    return session


async def open_session(gateway: Gateway, password: str) -> str:
    async with gateway.database.session() as db:
        hashed = await _password_hash(db)
    if hashed is None:
        raise Unauthorized("There is no password yet. Open the setup link first.", code="no-account")
    wrong = Unauthorized("That is not the password.", code="wrong-password")
    try:
        await asyncio.wrap_future(_hashing.submit(_hasher.verify, hashed, _normal(password)))
    except VerifyMismatchError:
        raise wrong from None
    async with gateway.directory.change() as change:
        if await _password_hash(change.db) != hashed:  # It was reset while it was being checked.
            raise wrong
        return change.mint(gateway.directory.owner, SESSION, now() + SESSION_LASTS)


async def end_session(gateway: Gateway, session: str) -> None:
    async with gateway.directory.change() as change:
        await change.revoke(gateway.directory.owner, session)
    gateway.events.publish(SESSIONS)


async def _password_hash(db: AsyncSession) -> str | None:
    return await db.scalar(select(AccountRow.password_hash).filter_by(caller=OWNER))


async def _link_exists(db: AsyncSession, code: str) -> bool:
    link = await db.get(LinkRow, token_hash(code))
    return link is not None and link.expires_at > now()


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password)
