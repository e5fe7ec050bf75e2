"""Checks a SKILL.md by the Agent Skills specification."""

import re
import unicodedata
from io import BytesIO, TextIOWrapper

import yaml

from hive_core.errors import Invalid

MANIFEST = "SKILL.md"

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.{0,65536}?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")
_KEYS = ("name", "description", "compatibility", "license", "allowed-tools", "metadata")


def invalid(detail: str) -> Invalid:
    return Invalid(detail, code="invalid-skill")


def read_manifest(data: bytes, folder: str) -> tuple[str, str]:
    """The name and description. `folder` is empty for a skill at the top of its zip or repository."""
    fields = _front_matter(data)
    if unknown := sorted(fields.keys() - set(_KEYS)):
        names = ", ".join(unknown)[:200].encode(errors="backslashreplace").decode()
        raise invalid(f"{MANIFEST} has unknown keys: {names}. Move them under `metadata`.")
    name = unicodedata.normalize("NFKC", _text(fields, "name", 64))
    if name != name.lower() or not _NAME.fullmatch(name):
        raise invalid(f"The name {name!r} must be lowercase letters and digits, with single hyphens between them.")
    if folder and unicodedata.normalize("NFKC", folder) != name:
        raise invalid(f"The skill is named {name}, but its folder is {folder}. Rename one to match the other.")
    if fields.get("compatibility"):
        _text(fields, "compatibility", 500)
    if not isinstance(fields.get("metadata") or {}, dict):
        raise invalid(f"`metadata` in {MANIFEST} must be a mapping: indented lines of `key: value`.")
    return name, " ".join(_text(fields, "description", 1024).split())


def _front_matter(data: bytes) -> dict[str, object]:
    try:
        found = _FRONT_MATTER.match(TextIOWrapper(BytesIO(data), "utf-8-sig").read().replace("\xa0", " "))
        # BaseLoader builds only strings, lists and mappings, so `name: 2048` is a name too.
        fields = yaml.load(found[1], yaml.BaseLoader) if found else None
    except UnicodeDecodeError:
        raise invalid(f"{MANIFEST} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, OverflowError):
        raise invalid(f"{MANIFEST} has an escape that is no character. Write the character itself.") from None
    except (yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it is nested too deeply")
        raise invalid(
            f"The front matter of {MANIFEST} is not valid YAML: {problem}. Quote any value that holds a colon."
        ) from None
    if not isinstance(fields, dict):
        raise invalid(f"{MANIFEST} must open with `name:` and `description:` lines between two `---` lines.")
    return fields


def _text(fields: dict[str, object], key: str, longest: int) -> str:
    value = fields.get(key)
    if isinstance(value, str):
        try:  # JSON writes an emoji as two escapes, which YAML leaves apart.
            value = value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise invalid(
                f"`{key}` in {MANIFEST} has an escape that is no character. Write the character itself."
            ) from None
    if not isinstance(value, str) or not 0 < len(value.strip()) <= longest:
        raise invalid(f"`{key}` in {MANIFEST} must be text of 1 to {longest:,} characters.")
    return value.strip()
