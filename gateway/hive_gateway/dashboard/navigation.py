"""The menu. A page joins it by setting `nav` beside its `router`."""

from dataclasses import dataclass
from functools import cache

from hive_core.service.discovery import feature_modules


@dataclass(frozen=True)
class Nav:
    title: str
    path: str
    order: int
    icon: str = ""
    """A symbol of static/icons.svg."""
    under: str | None = None
    """The path of the entry that this one is a tab of."""

    def holds(self, path: str) -> bool:
        return path == self.path or path.startswith(f"{self.path}/")


@cache
def entries(under: str | None = None) -> list[Nav]:
    found = (getattr(module, "nav", None) for module in feature_modules("hive_gateway.dashboard", "*routes.py"))
    return sorted((nav for nav in found if isinstance(nav, Nav) and nav.under == under), key=lambda nav: nav.order)
