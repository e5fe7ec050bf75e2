from datetime import datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from hive_work.database import Base


class ChatRow(Base):
    """Its turns are the runs that name it."""

    __tablename__ = "chats"
    __table_args__ = (Index("chats_newest", "updated_at", "id"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    agent_id: Mapped[str]
    space: Mapped[str]
    title: Mapped[str]
    last_run_id: Mapped[str | None]
    updated_at: Mapped[datetime]
