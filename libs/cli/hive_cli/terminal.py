"""Output that is safe to show, and failures as one line and an exit code."""

import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

# Notes and apps are written by others. These characters would let them move the cursor or reorder a line.
_CONTROLS = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"


class CommandError(Exception):
    """The command cannot go on. The message names the cause and the fix."""


def one_line(text: object) -> str:
    return re.sub(f"[\x00-\x1f{_CONTROLS}]", "\ufffd", " ".join(str(text).split()))


def say(text: object, indent: int = 0) -> None:
    print(" " * indent + one_line(text))


def tell(text: object) -> None:
    """For the person at the terminal, and not for whatever reads the output."""
    print(one_line(text), file=sys.stderr, flush=True)


def say_table(rows: Sequence[Sequence[object]], indent: int = 0) -> None:
    cells = [list(map(one_line, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(" " * indent + "  ".join(map(str.ljust, row, widths)).rstrip())


def as_json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return re.sub(f"[{_CONTROLS}]", lambda found: f"\\u{ord(found[0]):04x}", text)


def say_json(value: Any) -> None:
    print(as_json(value, indent=2), flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def run_command(command: Callable[[], int | None]) -> NoReturn:
    # httpx would load its own command line, with click and rich: a third of the time that a call takes.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    try:
        code = command()
        sys.stdout.flush()
    except (KeyboardInterrupt, EOFError):  # Ctrl-C, or Ctrl-D at a prompt.
        code = 130
    except BrokenPipeError:  # As in `hive actions | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    except (CommandError, OSError) as error:
        tell(f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error)
        code = 1
    sys.exit(code)
