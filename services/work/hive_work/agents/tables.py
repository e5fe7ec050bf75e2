from datetime import datetime

from sqlalchemy import func
from sqlalchemy.orm import Mapped, mapped_column

from hive_work.database import Base


class AgentRow(Base):
    __tablename__ = "agents"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    model: Mapped[str]
    instructions: Mapped[str]
    max_steps: Mapped[int]
    max_tokens: Mapped[int]
    max_seconds: Mapped[int]
    max_output_tokens: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())
