"""The entries of an RSS or Atom feed. This runs in the converter's process."""

import hashlib
import json
import xml.sax
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from hive_brain.feed.limits import Unreadable


def entries_json(data: bytes, charset: str | None, read_html: Callable[[str], str]) -> str:
    """A list of `{key, title, text, date}`, oldest first."""
    import feedparser  # type: ignore[import-untyped]

    content_type = f"application/xml; charset={charset}" if charset else "application/xml"
    # A stream, since feedparser takes bytes or text for a path or URL to open.
    feed = feedparser.parse(BytesIO(data), response_headers={"content-type": content_type})
    if not feed.get("version"):
        raise Unreadable("It is not an RSS or Atom feed. Use the address of the site's feed, not of its page.")
    if not feed.entries and isinstance(feed.get("bozo_exception"), xml.sax.SAXException):
        raise Unreadable("The feed's XML is damaged, and no entry could be read from it.")

    def words(detail: Any) -> str:
        value: str = detail.get("value", "")
        return (read_html(value) if value and "html" in detail.get("type", "") else value).strip()

    entries = {}
    links = Counter(entry.get("link") for entry in feed.entries)
    for entry in reversed(feed.entries):  # Feeds put the newest first, and that copy of an entry wins.
        title = words(entry.get("title_detail", {}))
        body = max(map(words, [*entry.get("content", []), entry.get("summary_detail", {})]), key=len)
        link, date = entry.get("link", ""), _date(entry)
        if text := "\n\n".join(filter(None, [body or title, link if "://" in link else ""])):
            # Without ids, entries may all link to one page.
            own_link = link if links[link] == 1 else None
            key = entry.get("id") or own_link or f"{link} {date or title or hashlib.sha256(text.encode()).hexdigest()}"
            if key in entries and not entry.get("id"):
                key += title
            entries[key] = {"key": key, "title": title or text[:80], "text": text, "date": date}
    ordered = sorted(entries.values(), key=lambda entry: entry["date"] or "")
    stored = [{name: value and value.replace("\0", "") for name, value in one.items()} for one in ordered]
    return json.dumps(stored, ensure_ascii=False)


def _date(entry: Any) -> str | None:
    moment = entry.get("published_parsed") or entry.get("updated_parsed")
    if not moment or not 1 < moment.tm_year < 9999:
        return None
    year, month, day, hour, minute, second = moment[:6]
    return datetime(year, month, day, hour, minute, min(second, 59), tzinfo=UTC).isoformat()
