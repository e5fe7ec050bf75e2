"""Markdown has no cell that spans rows, so such a cell's text is repeated in each of them."""

import re
from io import BytesIO
from typing import Any, BinaryIO

from bs4 import BeautifulSoup, Tag
from markitdown import DocumentConverterResult, StreamInfo
from markitdown.converters import HtmlConverter

from hive_brain.feed.limits import TEXT_CHARACTERS, Unreadable

# Without the symbols, 10<sup>3</sup> would read 103.
MARKDOWN_STYLE: dict[str, Any] = {
    "escape_underscores": False,
    "escape_asterisks": False,
    "sup_symbol": "^",
    "sub_symbol": "~",
}
_MOST_COPIES = 200_000


class MergedCellsConverter(HtmlConverter):
    def convert(self, file_stream: BinaryIO, stream_info: StreamInfo, **kwargs: Any) -> DocumentConverterResult:
        if re.search(rb"(?i)rowspan", data := file_stream.read()):
            soup = BeautifulSoup(data, "html.parser", from_encoding=stream_info.charset or "utf-8")
            _copy_down(soup)
            data, stream_info = soup.encode(), StreamInfo(charset="utf-8")
        return super().convert(BytesIO(data), stream_info, **kwargs)


def _copy_down(soup: BeautifulSoup) -> None:
    copies = characters = 0
    for group in soup.select("table, thead, tbody, tfoot"):
        rows = group.find_all("tr", recursive=False)
        above: dict[int, tuple[str, int, int]] = {}  # By column: the text, its width and the row that it ends before.
        for number, row in enumerate(rows):
            due = sorted(((at, span) for at, span in above.items() if span[2] > number), reverse=True)
            above, column = dict(due), 0
            for cell in [*row.find_all(["td", "th"], recursive=False), None]:
                while due and (cell is None or due[-1][0] <= column):
                    text, width = "", due[-1][0] - column  # A short row is padded up to the column.
                    if width <= 0:
                        text, width, _ = due.pop()[1]
                    copies, characters = copies + 1, characters + len(text) + 2 * width
                    if copies > _MOST_COPIES or characters > TEXT_CHARACTERS:
                        raise Unreadable("Its tables' merged cells cover too many rows. Split it.")
                    copy = soup.new_tag("td", colspan=str(width), string=text)
                    if cell is None:
                        row.append(copy)
                    else:
                        cell.insert_before(copy)
                    column += width
                if cell is not None:
                    width = min(_span(cell, "colspan") or 1, 1000)
                    if (height := _span(cell, "rowspan") or len(rows)) > 1:  # 0 means all the rows that are left.
                        above[column] = (_words(cell), width, number + height)
                    column += width


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, "")).strip()
    return int(value[:9]) if value.isdecimal() else 1


def _words(cell: Tag) -> str:
    text = HtmlConverter().convert_string(cell.decode_contents(), **MARKDOWN_STYLE).markdown
    return " ".join(text.split())
