"""One log format for every process, with secrets hidden."""

import logging
import os

from hive_core.redaction import redact


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def configure_logging(part: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter(f"%(asctime)s {part:9} %(levelname)s %(message)s", "%H:%M:%S"))
    # Libraries stay at WARNING whatever the setting: their debug lines hold URLs, headers and bodies.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("hive").setLevel(os.environ.get("HIVE_LOG_LEVEL", "INFO").upper())
