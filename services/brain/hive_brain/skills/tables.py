from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from hive_brain.database import Base


class SkillRow(Base):
    __tablename__ = "skills"

    name: Mapped[str] = mapped_column(primary_key=True)
    description: Mapped[str]
    hash: Mapped[str]
    origin: Mapped[str]
    installed_at: Mapped[datetime]


class SkillFileRow(Base):
    """Files live here, not on a disk, so nothing can run them or change them behind their hash."""

    __tablename__ = "skill_files"

    skill: Mapped[str] = mapped_column(ForeignKey("skills.name", ondelete="CASCADE"), primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int]
    data: Mapped[bytes] = mapped_column(deferred=True)


class EnabledRow(Base):
    __tablename__ = "enabled_skills"

    agent_id: Mapped[str] = mapped_column(primary_key=True)
    skill: Mapped[str] = mapped_column(ForeignKey("skills.name", ondelete="CASCADE"), primary_key=True)
