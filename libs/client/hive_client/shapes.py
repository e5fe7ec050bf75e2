"""The replies of the routes that are not actions."""

from typing import Any, Literal, NotRequired, TypedDict

Json = dict[str, Any]


class ListedAction(TypedDict):
    name: str
    description: str
    effect: str
    capability: str | None
    tool: str | None
    inputSchema: Json


class Offer(TypedDict):
    id: str
    title: str
    description: str
    sensitive: bool
    actions: list[ListedAction]


class Pickup(TypedDict):
    secret: str


class AccessRequest(TypedDict):
    requestId: str
    pickup: Pickup
    expiresAt: str


class AccessAnswer(TypedDict):
    status: Literal["pending", "allowed", "denied", "expired"]
    token: NotRequired[str]
