"""The installed skills."""

from datetime import datetime
from typing import Annotated

from pydantic import StringConstraints
from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncSession

from hive_brain.skills.bundle import Bundle
from hive_brain.skills.tables import EnabledRow, SkillFileRow, SkillRow
from hive_core.actions import Call
from hive_core.errors import Conflict, NotFound
from hive_core.schema import Model, now

TOPIC = "skills"

SkillName = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=64)]


class SkillFile(Model):
    path: str
    size: int


class Skill(Model):
    name: str
    description: str
    hash: str
    origin: str
    """`upload`, or the repository and commit."""
    installed_at: datetime
    agents: list[str]
    """Those that it is enabled for."""
    files: list[SkillFile]


async def shelve(call: Call, bundle: Bundle, origin: str, expected_hash: str | None, *, replace: bool) -> Skill:
    name, hash = bundle.name, bundle.hash
    if expected_hash and expected_hash != hash:
        raise Conflict(
            f"The files of {name} have the hash {hash}, not the one that you expected. Nothing was installed.",
            code="hash-mismatch",
        )
    # Two installs of one name take turns, even while there is no row to lock.
    await call.db.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"skill {name}"))))
    row = await call.db.get(SkillRow, name)
    if row and row.hash == hash:
        return await describe(call.db, row)
    if row and not replace:
        raise Conflict(
            f"{name} is installed with other content (hash {row.hash}; the new one is {hash}). "
            "To change it for every agent that has it, install it with `replace`.",
            code="skill-differs",
        )
    row = await call.db.merge(
        SkillRow(name=name, description=bundle.description, hash=hash, origin=origin, installed_at=now())
    )
    await call.db.flush()
    await call.db.execute(delete(SkillFileRow).filter_by(skill=name))
    files = [{"skill": name, "path": path, "size": len(data), "data": data} for path, data in bundle.files.items()]
    await call.db.execute(insert(SkillFileRow), files)
    announce(call)
    return await describe(call.db, row)


async def installed(db: AsyncSession, name: str) -> SkillRow:
    if row := await db.get(SkillRow, name):
        return row
    raise NotFound(f"There is no skill {name}. `skills.list` shows those that are installed.")


async def describe(db: AsyncSession, row: SkillRow) -> Skill:
    agents = await db.scalars(select(EnabledRow.agent_id).filter_by(skill=row.name))
    files = await db.scalars(select(SkillFileRow).filter_by(skill=row.name))
    return Skill(
        name=row.name,
        description=row.description,
        hash=row.hash,
        origin=row.origin,
        installed_at=row.installed_at,
        agents=sorted(agents),
        files=sorted(map(SkillFile.model_validate, files), key=lambda file: file.path),
    )


def announce(call: Call) -> None:
    call.after_commit(lambda: call.service.publish(TOPIC))
