from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from hive_providers.database import Base


class EnvRow(Base):
    __tablename__ = "env"

    key: Mapped[str] = mapped_column(primary_key=True)
    sealed_value: Mapped[bytes]
    updated_at: Mapped[datetime]
