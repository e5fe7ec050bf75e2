"""Finds what a service's feature folders declare, so that a new feature needs no edit elsewhere."""

import importlib
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from hive_core.service.runtime import Service

T = TypeVar("T")


@dataclass(frozen=True)
class Resource:
    open: Callable[["Service"], AbstractAsyncContextManager[object]]


def resource(opener: Callable[["Service"], AsyncIterator[object]]) -> Resource:
    """Declares something that lives as long as the service. Handlers get it with `call.use(ItsClass)`."""
    return Resource(asynccontextmanager(opener))


def feature_modules(package: str, pattern: str) -> list[object]:
    root = Path(importlib.import_module(package).__path__[0])
    names = (".".join(path.relative_to(root).with_suffix("").parts) for path in sorted(root.rglob(pattern)))
    return [importlib.import_module(f"{package}.{name}") for name in names]


def declared(package: str, kind: type[T]) -> list[T]:
    """Every `kind` in the package's files whose names end in `actions.py`."""
    found = {
        id(value): value
        for module in feature_modules(package, "*actions.py")
        for value in vars(module).values()
        if isinstance(value, kind)
    }
    return list(found.values())
