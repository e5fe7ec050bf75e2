from argparse import ArgumentParser, Namespace
from difflib import get_close_matches
from typing import Any

from hive_cli.connection import connected
from hive_cli.terminal import CommandError, as_json, say, say_json, say_table

Schema = dict[str, Any]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="ACTION", nargs="?", help="show this action's arguments")
    parser.add_argument("--json", action="store_true", help="print JSON, with the whole schemas")


def run(args: Namespace) -> None:
    with connected(args.home) as hive:
        actions = {action["name"]: action for action in sorted(hive.list_actions(), key=lambda one: one["name"])}
    if args.name and args.name not in actions:
        close = get_close_matches(args.name, actions, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`hive actions` lists those that are."
        raise CommandError(f"No action {args.name} is open to this caller. {hint}")
    if args.json:
        say_json(actions[args.name] if args.name else {"actions": list(actions.values())})
    elif args.name:
        action = actions[args.name]
        say(f"{args.name} ({action['effect']}): {action['description']}")
        schema = action["inputSchema"]
        rows = [_row(name, field, schema) for name, field in schema.get("properties", {}).items()]
        say_table(rows or [["It takes no arguments."]], indent=2)
    else:
        say_table([[name, one["effect"], one["description"].partition(". ")[0]] for name, one in actions.items()])


def _row(name: str, field: Schema, root: Schema) -> list[str]:
    optional = "optional" if field.get("default") is None else f"default {as_json(field['default'])}"
    need = "required" if name in root.get("required", ()) else optional
    return [name, _kind(field, root), need, field.get("description", "")]


def _kind(field: Schema, root: Schema) -> str:
    if "$ref" in field:
        field = root.get("$defs", {}).get(field["$ref"].rpartition("/")[2], {})
    if "anyOf" in field:
        return " | ".join(_kind(option, root) for option in field["anyOf"] if option.get("type") != "null")
    if "enum" in field:
        return " | ".join(map(as_json, field["enum"]))
    if "items" in field:
        return f"[{_kind(field['items'], root)}]"
    return f"{{{', '.join(field['properties'])}}}" if "properties" in field else str(field.get("type", "any"))
