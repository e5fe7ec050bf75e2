from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from hive_gateway.database import Base


class AccountRow(Base):
    __tablename__ = "accounts"

    caller: Mapped[str] = mapped_column(primary_key=True)
    password_hash: Mapped[str]


class LinkRow(Base):
    """Apart from the tokens, so that a link's code opens nothing but the setup page."""

    __tablename__ = "sign_in_links"

    hash: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[datetime]
