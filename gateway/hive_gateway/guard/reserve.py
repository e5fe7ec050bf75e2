"""Reserve: money is set aside before a call runs."""

from hive_core.errors import Forbidden
from hive_gateway.calls.record import CallRecord


def reserve(record: CallRecord) -> None:
    """There are no budgets to reserve against, and the guard refuses what it cannot account for."""
    if record.effect == "spend":
        raise Forbidden("Nothing can be paid: there is no budget to reserve the amount from.", code="no-budget")
