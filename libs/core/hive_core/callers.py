"""Who is calling, and the one rule for whose objects they may see."""

from dataclasses import dataclass
from typing import Protocol, TypeVar

from hive_core.errors import NotFound

OWNER = "owner"


class Owned(Protocol):
    @property
    def space(self) -> str: ...


OwnedT = TypeVar("OwnedT", bound=Owned)


@dataclass(frozen=True, slots=True)
class Caller:
    key: str
    """`owner`, or a kind and an id: `app:…`, `agent:…`, `run:…`, `service:…`."""
    name: str
    space: str
    """Whose objects these are. A run works in its creator's space, or its agent's if the owner started it."""
    agent_id: str | None = None

    @property
    def kind(self) -> str:
        return self.key.partition(":")[0]

    @property
    def id(self) -> str:
        return self.key.partition(":")[2]

    @property
    def is_owner(self) -> bool:
        return self.key == OWNER

    def owns(self, space: str) -> bool:
        return self.is_owner or space == self.space

    def require_own(self, found: OwnedT | None, what: str) -> OwnedT:
        """Someone else's object gets the same answer as a missing one, so ids reveal nothing."""
        if found is None or not self.owns(found.space):
            raise NotFound(f"There is no such {what}. Check the id.")
        return found
