"""Declaring an action. `docs/actions.md` is the guide."""

from hive_core.actions.call import Call, Pending
from hive_core.actions.declaration import Action, action
from hive_core.actions.manifest import DataClass, Facts

__all__ = ["Action", "Call", "DataClass", "Facts", "Pending", "action"]
