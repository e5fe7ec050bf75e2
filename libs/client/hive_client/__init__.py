"""A typed Python client for HivemindOS."""

from hive_client.asynchronous import AsyncHive
from hive_client.blocking import Hive
from hive_client.errors import (
    AccessRefused,
    Conflict,
    Forbidden,
    Held,
    HiveError,
    Invalid,
    NeedsAccess,
    NotFound,
    OutcomeUnknown,
    TooLarge,
    TooMany,
    Unauthorized,
    Unavailable,
)

__all__ = [
    "AccessRefused",
    "AsyncHive",
    "Conflict",
    "Forbidden",
    "Held",
    "Hive",
    "HiveError",
    "Invalid",
    "NeedsAccess",
    "NotFound",
    "OutcomeUnknown",
    "TooLarge",
    "TooMany",
    "Unauthorized",
    "Unavailable",
]
