from sqlalchemy.orm import Mapped, mapped_column

from hive_gateway.database import Base


class ManifestRow(Base):
    """A service's last manifest, so that its actions stay listed while it restarts."""

    __tablename__ = "manifests"

    service: Mapped[str] = mapped_column(primary_key=True)
    manifest: Mapped[str]
