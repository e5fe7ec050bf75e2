"""`hive-env-add`: puts keys into the shared env. No message here holds a value, or text that might be one."""

import io
import re
import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass
from pathlib import Path
from typing import NoReturn

from hive_cli.main import HOME_HELP
from hive_cli.terminal import CommandError, counted, run_command, say, tell

_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,127}")
_KEY_RULE = "A name is letters, digits and underscores, and does not start with a digit."
_LONGEST_VALUE = 65_536


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:  # argparse would quote the arguments.
        super().error("give one of these forms. Quote a value with spaces, and write KEY=VALUE if it starts with -.")


def main() -> None:
    parser = _Parser(prog="hive-env-add", description="Saves a key in the shared env, encrypted.")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("key", metavar="KEY[=VALUE]", nargs="?", help="with no value, asks for it or reads stdin")
    parser.add_argument("value", metavar="VALUE", nargs="?", help="the value; your shell's history keeps it")
    task.add_argument("--file", metavar="FILE", help="save every key of a .env file; - reads stdin")
    task.add_argument("--list", action="store_true", help="list the names that are set")
    task.add_argument("--remove", metavar="KEY", help="delete a key")
    parser.add_argument("--home", metavar="DIR", help=HOME_HELP)
    args = parser.parse_args()
    run_command(lambda: _run(args))


def _run(args: Namespace) -> None:
    from hive_cli.connection import connected  # Here, so that --help is quick.

    with connected(args.home) as hive:
        if args.list:
            for entry in hive.env.list()["keys"]:
                say(entry["key"])
        elif args.remove is not None:
            hive.env.remove(key=_checked(args.remove))
            say(f"Removed {args.remove}.")
        else:
            values = _one_value(args.key, args.value) if args.file is None else _file_values(args.file)
            for key, value in values.items():
                hive.env.set(key=key, value=value)
                say(f"Saved {key}.")


def _checked(key: str) -> str:
    if not _KEY.fullmatch(key):
        raise CommandError(f"That is not a key's name. {_KEY_RULE}")
    return key


def _one_value(key: str, value: str | None) -> dict[str, str]:
    if value is None and "=" in key:
        key, _, value = key.partition("=")
    _checked(key)
    if value is None:
        value = (getpass(f"Value of {key} (hidden): ") if sys.stdin.isatty() else _text("-")).strip()
    if not value:  # The name is not repeated: it may be a secret that ends in "=", given with no name.
        raise CommandError("The value is empty, so nothing was saved. To delete a key, use --remove KEY.")
    return {key: value}


def _text(path: str) -> str:
    data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CommandError(f"Line {line} is not UTF-8 text. Save it as UTF-8. Nothing was saved.") from None


def _file_values(path: str) -> dict[str, str]:
    """All or nothing: after a stray quote, the lines that follow may be misread too."""
    from dotenv.parser import parse_stream

    values, faults = {}, 0
    for key, value, (source, first_line), is_broken in parse_stream(io.StringIO(_text(path))):
        line = first_line + source[: len(source) - len(source.lstrip())].count("\n")  # Blank lines come attached.
        if key is None and not is_broken:
            continue
        if key is None or value is None or not _KEY.fullmatch(key):
            tell(f"Line {line} is not KEY=VALUE, or has a quote that is not closed. {_KEY_RULE}")
            faults += 1
        elif len(value) > _LONGEST_VALUE:
            tell(f"Line {line} has a value of over {_LONGEST_VALUE} characters.")
            faults += 1
        elif value:
            values[key] = value
        else:
            tell(f"Line {line} has no value, so it is left out.")
    if faults:
        raise CommandError(f"Nothing was saved. Fix {counted(faults, 'line')}, and run this again.")
    if not values:
        raise CommandError("The file holds no KEY=VALUE line, so nothing was saved.")
    return values
