"""The base of everything that crosses a boundary as JSON, and field types that many actions share."""

from datetime import UTC, datetime
from secrets import token_hex
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel


class Model(BaseModel):
    """snake_case in Python and camelCase in JSON. An unknown field is an error, since it is often a typo."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        from_attributes=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    def wire(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Done(Model):
    """The result of an action that has nothing to report."""

    ok: bool = True


def doc(description: str, **limits: Any) -> Any:
    """Describes a parameter: `limit: Annotated[int, doc("How many hits.", ge=1, le=100)] = 10`."""
    return Field(description=description, **limits)


def _one_line(text: str) -> str:
    # Control and direction-changing characters could make a name on a card read as another.
    if not text.replace("\u200d", "").replace("\u200c", "").replace("\u3000", " ").isprintable():
        raise ValueError("must be one line of printable text")
    return text


Slug = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=64)]
Id = Annotated[str, StringConstraints(min_length=1, max_length=100)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80), AfterValidator(_one_line)]
PageSize = Annotated[int, doc("How many to return.", ge=1, le=200)]
Secret = Annotated[str, Field(json_schema_extra={"format": "password"})]
"""A top-level argument or result field that is never stored or shown in the ledger."""


def new_id(prefix: str) -> str:
    return f"{prefix}_{token_hex(12)}"


def now() -> datetime:
    return datetime.now(UTC)
