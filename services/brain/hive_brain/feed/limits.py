"""What one feed may hold, and what one file may cost."""

MIB = 2**20

FILE_BYTES = 100 * MIB
CALL_BYTES = 140 * MIB
"""Room for the largest file as base64."""
FILES_IN_CALL = 1000
UNPACKED_BYTES = 512 * MIB
TEXT_CHARACTERS = 20_000_000
CONVERTER_BYTES = 2048 * MIB
CONVERTER_SECONDS = 300


class Unreadable(Exception):
    """Why one file gives no note, in words for the person who fed it."""
