from sqlalchemy.orm import Mapped, mapped_column

from hive_gateway.database import Base


class AllowedHostRow(Base):
    __tablename__ = "allowed_hosts"

    host: Mapped[str] = mapped_column(primary_key=True)
