"""The converter's process. A request is a line `[kind, size, charset]` and a file; a reply, `[ok, size]` and text."""

import ctypes
import json
import os
import resource
import signal
import sys

from hive_brain.feed.formats import text_of
from hive_brain.feed.limits import CONVERTER_BYTES, MIB, Kind, Unreadable

_PR_SET_PDEATHSIG = 1
_REFUSED = {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname", "subprocess.Popen"}


def confine() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (CONVERTER_BYTES, CONVERTER_BYTES))
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    os.nice(5)  # Calls that someone waits on come first.
    sys.addaudithook(_refuse_reaching_out)


def _refuse_reaching_out(event: str, _: object) -> None:
    if event in _REFUSED:
        raise PermissionError("The converter uses no network and starts no program.")


def convert(kind: Kind, data: bytes, charset: str | None) -> tuple[bool, str]:
    try:
        return True, text_of(kind, data, charset)
    except Unreadable as error:
        return False, str(error)
    except MemoryError:
        return False, f"Reading it takes more than {CONVERTER_BYTES // MIB} MiB of memory. Split it."
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"[:200].removesuffix(": ")
        return False, f"It could not be read ({cause}). Check that it opens without a password, and save it again."


def main() -> None:
    confine()
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not land in a reply.
    while header := requests.readline():
        kind, size, charset = json.loads(header)
        ok, text = convert(kind, requests.read(size), charset)
        body = text.encode(errors="replace")
        replies.writelines([json.dumps([ok, len(body)]).encode(), b"\n", body])
        replies.flush()


if __name__ == "__main__":
    main()
