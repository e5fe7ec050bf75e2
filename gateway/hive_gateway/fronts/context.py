"""What the door leaves on a request for the routes behind it."""

from typing import TYPE_CHECKING

from starlette.requests import HTTPConnection

from hive_gateway.identity.principal import Principal

if TYPE_CHECKING:
    from hive_gateway.gateway import Gateway


def gateway_of(request: HTTPConnection) -> "Gateway":
    gateway: Gateway = request.scope["hive.gateway"]
    return gateway


def principal_of(request: HTTPConnection) -> Principal:
    """The caller. It is there on every route that the door does not list as open."""
    principal: Principal = request.scope["hive.principal"]
    return principal


def session_of(request: HTTPConnection) -> str | None:
    """The session token, if the caller is the owner in a browser."""
    return request.scope.get("hive.session")
