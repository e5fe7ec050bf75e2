"""What a call raises when it has no result to give."""

from typing import Any


class HiveError(Exception):
    """A refusal or a failure. `code` is stable, and `detail` names the cause and the fix."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        """The whole RFC 9457 problem."""
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.status: int | None = problem.get("status")
        """The HTTP status, if the gateway sent one."""

    def __str__(self) -> str:
        return self.detail


class Unauthorized(HiveError):
    """The token is missing or wrong, was removed, or ran out."""


class Forbidden(HiveError):
    """This caller may not do that, or the owner said no."""


class NeedsAccess(Forbidden):
    """The app lacks a capability that it can ask for."""

    @property
    def capability(self) -> str:
        return str(self.problem["capability"])


class AccessRefused(Forbidden):
    """The owner denied an access request, or left it until it expired."""


class NotFound(HiveError):
    """There is no such action or object."""


class Conflict(HiveError):
    """The call does not fit the present state."""


class TooLarge(HiveError):
    """The arguments are past the action's size limit."""


class Invalid(HiveError):
    """An argument is wrong. `problem["errors"]` lists each fault."""


class TooMany(HiveError):
    """A rate or queue limit was reached."""


class OutcomeUnknown(HiveError):
    """An outward call may or may not have taken effect. The owner settles it, so do not make it again."""


class Unavailable(HiveError):
    """HivemindOS, or a part of it, is down. Repeating the call under the same idempotency key is safe."""

    idempotency_key: str | None = None


class Held(Exception):
    """The call was accepted, and waits: usually for the owner's approval. `hive.wait(held)` gives its result."""

    def __init__(self, body: dict[str, Any]) -> None:
        super().__init__(body)
        self.body = body
        self.id: str = body.get("approvalId") or body["callId"]
        self.needs_approval: bool = body["status"] == "needs-approval"

    def __str__(self) -> str:
        return f"{self.id} waits for the owner's approval." if self.needs_approval else f"{self.id} is not over yet."


_BY_CODE = {"needs-access": NeedsAccess, "outcome-unknown": OutcomeUnknown}
_BY_STATUS = {
    401: Unauthorized,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    413: TooLarge,
    422: Invalid,
    429: TooMany,
    503: Unavailable,
}


def error_of(problem: dict[str, Any]) -> HiveError:
    return (_BY_CODE.get(problem["code"]) or _BY_STATUS.get(problem["status"], HiveError))(problem)
