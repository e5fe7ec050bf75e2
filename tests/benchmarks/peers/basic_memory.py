"""basic-memory on a folder of notes: its first indexing, then its hybrid search."""

import os
import sqlite3
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from tests.benchmarks.clients import mcp_client
from tests.benchmarks.indexing import seconds_until
from tests.benchmarks.peers.programs import from_conda_forge, installed
from tests.benchmarks.searching import time_searches
from tests.benchmarks.usage import cpu_seconds, family, wait_until_quiet
from tests.interop.paths import TOOLS
from tests.interop.servers import serving
from tests.support.install import free_port

VERSION = "0.24.1"
NAME = f"basic-memory {VERSION}"
_WITH_KEYWORDS = "SELECT count(*) FROM search_index WHERE type = 'entity'"
_WITH_VECTORS = """SELECT count(*) FROM (
    SELECT 1 FROM search_vector_chunks GROUP BY entity_id HAVING min(embedding_status = 'ready'))"""


def _environment(folder):
    settings = {
        "HOME": folder / "notes",
        "CONFIG_DIR": folder / "config",
        "AUTO_UPDATE": "false",
        "NO_PROMOS": "1",  # Also turns off its analytics.
        "LOGFIRE_ENABLED": "false",
        "FORCE_LOCAL": "true",
        "SEMANTIC_EMBEDDING_MODEL": "Xenova/all-MiniLM-L6-v2",
        "SEMANTIC_EMBEDDING_DIMENSIONS": "384",
        "SEMANTIC_EMBEDDING_CACHE_DIR": TOOLS / "basic-memory-model",
    }
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("BASIC_MEMORY_")}
    inherited.pop("PYTHONDONTWRITEBYTECODE", None)
    quiet = {"FASTMCP_CHECK_FOR_UPDATES": "off", "HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1"}
    return inherited | quiet | {f"BASIC_MEMORY_{name}": str(value) for name, value in settings.items()}


def measure_basic_memory(folder, corpus, notes, searched):
    """Gives the seconds until keywords work and until vectors do, the search p50, and the percentage found."""
    python = from_conda_forge("python3.12", "python=3.12")  # This build loads SQLite extensions, which vectors need.
    programs, port = installed("basic-memory", f"basic-memory=={VERSION}", python=python), free_port()
    corpus.write(folder / "notes", notes)
    # -P keeps this file from hiding the package of the same name.
    command = [programs / "python", "-P", Path(__file__).with_name("basic_memory_main.py"), "mcp"]
    options = ["--transport", "streamable-http", "--host", "127.0.0.1", "--port", port]

    def search(kind, query, numbers, **more):
        arguments = {number: {"query": query(number), "search_type": kind, **more} for number in numbers}
        return time_searches(partial(mcp_client, port, None, "search_notes", arguments.get), numbers)

    with serving([*command, *options], port, folder, _environment(folder)) as process:
        started = last_busy = time.perf_counter()
        cpu = 0

        def has_all(count):
            nonlocal cpu, last_busy
            assert process.poll() is None, f"{NAME} exited."
            with closing(sqlite3.connect(f"file:{folder}/config/memory.db?mode=ro", uri=True, timeout=60)) as db:
                (done,) = db.execute(count).fetchone()
            if (used := cpu_seconds(family(process))) > cpu + 2:
                cpu, last_busy = used, time.perf_counter()
            if done < len(notes) and time.perf_counter() > last_busy + 45:
                raise RuntimeError(f"{NAME} went idle at {done} of {len(notes)} notes: {count}")
            return done >= len(notes)

        by_keyword = seconds_until(partial(has_all, _WITH_KEYWORDS), started)
        fully = seconds_until(partial(has_all, _WITH_VECTORS), started)
        if not (by_keyword and fully):
            raise RuntimeError(f"{NAME} did not finish indexing.")
        wait_until_quiet(partial(family, process))
        # Each half of the hybrid search has to find notes by itself.
        search("text", corpus.query, searched[:10])
        search("vector", lambda number: " ".join(corpus.sentences(number)[:4]), searched[:10])
        return by_keyword, fully, *search("hybrid", corpus.query, searched)
