from sqlalchemy.orm import Mapped, mapped_column

from hive_gateway.database import Base


class PolicyRow(Base):
    __tablename__ = "policies"

    agent_id: Mapped[str] = mapped_column(primary_key=True)
    """Empty for a rule that binds everyone."""
    pattern: Mapped[str] = mapped_column(primary_key=True)
    destination: Mapped[str] = mapped_column(primary_key=True)
    """Empty for a rule that holds wherever the call goes."""
    policy: Mapped[str]
