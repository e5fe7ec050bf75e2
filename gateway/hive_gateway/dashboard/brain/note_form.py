"""The fields that writing a note, editing it and accepting a proposal have in common."""

from typing import Any


def note_fields(form: dict[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = form | {"title": form.get("title", ""), "text": form.get("text", "")}
    typed = fields.pop("tags", "")
    if typed != fields.pop("tagsBefore", ""):  # Untouched tags stay as they are, even one with a comma.
        fields["tags"] = split_tags(typed)
    return fields


def split_tags(typed: str) -> list[str]:
    return [tag for tag in typed.replace(" #", ",").split(",") if tag.strip()]
