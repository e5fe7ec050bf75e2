"""The arguments that describe a note."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, WithJsonSchema


def _one_line(text: str) -> str:
    if not (line := " ".join(text.split())):
        raise ValueError("must not be blank")
    return line


def _tag(text: str) -> str:
    return _one_line(text.strip().removeprefix("#")).lower()


def _moment(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(value.strip().upper() if isinstance(value, str) else "")
    except ValueError:
        raise ValueError("must be an ISO date or time, such as 2031-03-14 or 2031-03-14T09:30:00+01:00") from None
    if not 1 < moment.year < 9999:  # In another time zone, these years leave the calendar.
        raise ValueError("must lie in the years 2 to 9998")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Title = Annotated[str, StringConstraints(max_length=1000), AfterValidator(_one_line)]
Tag = Annotated[str, StringConstraints(max_length=200), AfterValidator(_tag)]
Tags = Annotated[list[Tag], Field(max_length=100), AfterValidator(lambda tags: list(dict.fromkeys(tags)))]
Version = Annotated[int, Field(ge=1, le=10**9)]
Moment = Annotated[datetime, BeforeValidator(_moment), WithJsonSchema({"type": "string"})]
