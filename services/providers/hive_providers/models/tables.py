from datetime import datetime
from typing import Any

from sqlalchemy import func
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from hive_providers.database import Base


class ModelRow(Base):
    __tablename__ = "models"

    id: Mapped[str] = mapped_column(primary_key=True)
    api: Mapped[str]
    base_url: Mapped[str]
    model: Mapped[str]
    key_name: Mapped[str | None]
    reach: Mapped[str]
    channel_class: Mapped[str]
    price: Mapped[dict[str, Any] | None] = mapped_column(JSONB(none_as_null=True))
    created_at: Mapped[datetime] = mapped_column(server_default=func.now())
