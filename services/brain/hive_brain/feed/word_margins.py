"""The headers and footers of a Word file, which markitdown leaves out."""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO

from bs4 import BeautifulSoup


def margin_lines(data: bytes, margin: str) -> list[str]:
    """The lines of every `header` or `footer`. Sections often repeat them, so each comes once."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        parts = [name for name in sorted(archive.namelist()) if re.fullmatch(rf"word/{margin}[^/]*\.xml", name)]
        return list(dict.fromkeys(line for name in parts for line in _lines(archive.read(name)) if line))


def _lines(xml: bytes) -> Iterator[str]:
    marks = {"p": "\n", "br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
    tags = BeautifulSoup(xml, "xml").find_all(["t", *marks])
    text = "".join(marks.get(tag.name.rpartition(":")[2]) or tag.get_text() for tag in tags)
    return (" ".join(line.split()) for line in text.splitlines())
