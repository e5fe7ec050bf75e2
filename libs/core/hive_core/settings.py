"""What every process needs to know about its install. It holds no secret: those are files in the home."""

import os
from dataclasses import dataclass

from hive_core.errors import StartupError
from hive_core.home import Home
from hive_core.keys import read_key

DATABASE_SERVICES = ("gateway", "work", "brain", "providers", "mail", "payments")
LINKED_PARTS = ("work", "brain", "providers", "mail", "payments", "machine", "worker")
DATABASE_NAME = "hive"


@dataclass(frozen=True)
class Settings:
    home: Home
    gateway_url: str
    database_address: str
    """host:port of Postgres."""
    redis_address: str | None
    """host:port of the broker. Without one, the queue lives in Postgres."""

    @classmethod
    def from_environment(cls) -> "Settings":
        home = Home.find()
        return cls(
            home=home,
            gateway_url=os.environ.get("HIVE_GATEWAY_URL") or home.gateway_url(),
            database_address=os.environ.get("HIVE_DATABASE") or "postgres:5432",
            redis_address=os.environ.get("HIVE_REDIS") or None,
        )

    def key(self, part: str, name: str) -> str:
        path = self.home.private(part) / name
        if not path.exists():
            raise StartupError(f"{path} is missing. Restore it from a backup of the home.")
        return read_key(path)

    def database_url(self, service: str, scheme: str = "postgresql+psycopg") -> str:
        password = self.key(service, "database.password")
        return f"{scheme}://hive_{service}:{password}@{self.database_address}/{DATABASE_NAME}"


def whole_number(name: str, default: int) -> int:
    """A positive number from the environment."""
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or int(text) < 1:
        raise StartupError(f"{name} must be a whole number above zero, not {text!r}.")
    return int(text)
