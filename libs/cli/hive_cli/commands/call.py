import json
import sys
from argparse import ArgumentParser, Namespace
from threading import Timer
from typing import Any

from hive_cli.connection import connected
from hive_cli.terminal import CommandError, say_json, tell
from hive_client import Held, Unavailable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", metavar="ACTION", help="such as brain.search; `hive actions` lists them")
    parser.add_argument("json", metavar="JSON", nargs="?", default="{}", help="the arguments, or - to read stdin")
    parser.add_argument("--wait", action="store_true", help="if the call is held, wait for its result")
    parser.add_argument("--idempotency-key", metavar="KEY", help="repeating the call with this key does not redo it")


def run(args: Namespace) -> None:
    arguments = _parse(sys.stdin.buffer.read() if args.json == "-" else args.json)
    hint = Timer(10, tell, ["Still waiting. If a job needs your approval, `hive approvals` shows it."])
    hint.daemon = True
    hint.start()
    with connected(args.home) as hive:
        try:
            say_json(hive.call(args.action, arguments, idempotency_key=args.idempotency_key))
        except Held as held:
            hint.cancel()
            tell(f"{held} The owner answers with `hive allow {held.id}`." if held.needs_approval else held)
            say_json(hive.wait(held) if args.wait else held.body)
        except Unavailable as error:
            if error.idempotency_key:
                tell(f"To try again without doing it twice, add --idempotency-key {error.idempotency_key}")
            raise


def _parse(text: str | bytes) -> dict[str, Any]:
    example = """Write them as one object in single quotes, such as '{"query": "boiler"}'."""
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CommandError(f"The arguments are not valid JSON: {error}. {example}") from None
    if not isinstance(arguments, dict):
        raise CommandError(f"The arguments are not a JSON object. {example}")
    return arguments
