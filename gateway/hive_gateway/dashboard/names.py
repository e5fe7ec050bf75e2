"""Ids that a form makes up from a name, so that nobody has to type one."""

import re
import unicodedata
from collections.abc import Collection
from itertools import chain, count


def made_up_id(name: str, fallback: str, separator: str, taken: Collection[str]) -> str:
    """The name's letters and digits in lower case, with a number after them if that is taken in any case."""
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    id = separator.join(re.findall(r"[a-z0-9]+", plain))[:60] or fallback
    used = {one.casefold() for one in taken}
    return next(one for one in chain([id], (f"{id}{separator}{number}" for number in count(2))) if one not in used)
