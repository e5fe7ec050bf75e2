from datetime import datetime

from sqlalchemy import ARRAY, Text
from sqlalchemy.orm import Mapped, mapped_column

from hive_gateway.database import Base


class AccessRequestRow(Base):
    __tablename__ = "access_requests"

    id: Mapped[str] = mapped_column(primary_key=True)
    app: Mapped[str]
    """The caller key of the app that asks, or the one that a new app will get."""
    app_name: Mapped[str]
    capabilities: Mapped[list[str]] = mapped_column(ARRAY(Text))
    reason: Mapped[str | None]
    secret_hash: Mapped[str]
    decision: Mapped[str | None]
    later: Mapped[bool] = mapped_column(default=False)
    picked_up: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime]
