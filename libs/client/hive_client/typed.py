"""What the generated methods stand on. Each is written once, and is a coroutine on `AsyncHive`."""

from collections.abc import Callable, Coroutine
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, Generic, Literal, ParamSpec, TypeVar, overload

Blocking = Literal["blocking"]
Async = Literal["async"]
Mode = TypeVar("Mode")
P = ParamSpec("P")
R = TypeVar("R")


class Group(Generic[Mode]):
    """The actions that share a prefix."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call


class Groups:
    if not TYPE_CHECKING:  # Hidden from type checkers, which would otherwise accept any name.

        def __getattr__(self, name):
            """Imports a group at its first use, so that a short program pays only for what it calls."""
            if not any(name in getattr(kind, "__annotations__", ()) for kind in type(self).__mro__):
                raise AttributeError(f"There are no typed `{name}` actions. `call` reaches any action by its name.")
            group = getattr(import_module(f"hive_client.actions.{name}"), group_class(name))(self.call)
            return vars(self).setdefault(name, group)


class Method(Generic[P, R]):
    def __init__(self, name: str, signature: Callable[Concatenate[Any, P], R], spellings: dict[str, str]) -> None:
        @wraps(signature)
        def call(group: Group[Any], /, *, idempotency_key: str | None = None, **arguments: Any) -> Any:
            fields = {spellings.get(key) or wire_name(key): value for key, value in arguments.items()}
            return group._call(name, fields, idempotency_key=idempotency_key)

        self._function = call

    @overload
    def __get__(self, group: Group[Blocking], owner: type) -> Callable[P, R]: ...
    @overload
    def __get__(self, group: Group[Async], owner: type) -> Callable[P, Coroutine[Any, Any, R]]: ...
    def __get__(self, group: Group[Any], owner: type) -> Any:
        return self._function.__get__(group, owner)


class action:
    """Makes a signature call the named action. `spellings` are for fields that `wire_name` would get wrong."""

    def __init__(self, name: str, /, **spellings: str) -> None:
        self._name, self._spellings = name, spellings

    def __call__(self, signature: Callable[Concatenate[Any, P], R]) -> Method[P, R]:
        return Method(self._name, signature, self._spellings)


def wire_name(parameter: str) -> str:
    first, *others = parameter.split("_")
    return first + "".join(map(str.capitalize, others))


def group_class(module: str) -> str:
    return f"{module.title().replace('_', '')}Actions"
