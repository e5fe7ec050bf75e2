from datetime import datetime
from typing import Literal

from sqlalchemy import BigInteger, Index, Text
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from hive_brain.database import Base

Trust = Literal["trusted", "unreviewed", "untrusted"]


class NoteRow(Base):
    __tablename__ = "notes"
    __table_args__ = (
        Index("notes_by_age", "created_at", "id"),
        Index("notes_by_file", "space", "file_identity", unique=True),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    revision: Mapped[int] = mapped_column(BigInteger, unique=True)
    """Names this state of the note in the index. Random, so that a restored database never reuses one."""
    space: Mapped[str]
    saved_by: Mapped[str]
    trust: Mapped[Trust] = mapped_column(Text)
    title: Mapped[str]
    text: Mapped[str] = mapped_column(deferred=True)
    characters: Mapped[int]
    tags: Mapped[list[str]] = mapped_column(ARRAY(Text))
    date: Mapped[datetime | None]
    file_identity: Mapped[str | None]
    """What makes a fed file the same one: its key or, if it has none, its bytes."""
    file_hash: Mapped[str | None]
    """The SHA-256 of the file that was fed."""
    created_at: Mapped[datetime]
