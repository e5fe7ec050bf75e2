"""The tantivy index on disk, with one document for each section of a note. Use it from one thread."""

import ctypes
import shutil
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson
from tantivy import Document, Index, IndexWriter, Query, SchemaBuilder, Searcher

from hive_brain.search.passages import sections
from hive_brain.search.terms import language_of, note_terms

FOLDER = "keywords-2"
"""Raise the number when terms or passages are made differently: every install then builds a new index."""

SCHEMA = (
    SchemaBuilder()
    .add_integer_field("revision", indexed=True, fast=True)
    .add_text_field("space", tokenizer_name="raw", index_option="basic")
    .add_text_field("tag", tokenizer_name="raw", index_option="basic")
    .add_text_field("language", tokenizer_name="raw", index_option="basic")
    .add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    .add_bytes_field("passages", stored=True)
    .build()
)
_WRITER_BYTES = 32_000_000


@dataclass(frozen=True)
class IndexedNote:
    revision: int
    space: str
    tags: list[str]
    title: str
    text: str


class KeywordIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / FOLDER
        self._index: Index | None = None
        self._writer: IndexWriter | None = None

    def searcher(self) -> Searcher:
        return self._opened().searcher()

    def revisions(self) -> set[int]:
        searcher = self.searcher()
        hits = searcher.search(Query.all_query(), searcher.num_docs + 1, count=False).hits
        return {int(value or 0) for value in searcher.fast_field_values("revision", [address for _, address in hits])}

    def replace(self, revisions: Collection[int], notes: Iterable[IndexedNote]) -> None:
        """Takes these revisions out and puts these notes in. Nothing shows until `commit`."""
        if self._writer is None:
            self._writer = self._opened().writer(_WRITER_BYTES, num_threads=1)
        self._writer.delete_documents_by_query(Query.term_set_query(SCHEMA, "revision", list(revisions)))
        for note in notes:
            for document in _documents(note):
                self._writer.add_document(document)

    def commit(self) -> None:
        if self._writer:
            self._writer.commit()
            self._opened().reload()

    def rest(self) -> None:
        """Gives back the writer's threads and memory."""
        writer, self._writer = self._writer, None
        if writer:
            writer.wait_merging_threads()
            self._opened().reload()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc keeps freed memory until it is asked.
            trim(0)

    def discard(self) -> None:
        with suppress(ValueError):
            self.rest()
        self._index = None
        shutil.rmtree(self._folder, ignore_errors=True)

    def _opened(self) -> Index:
        if self._index is None:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _verify_checksums(self._folder)
            self._index = Index(SCHEMA, str(self._folder))
            self._index.config_reader("manual")
        return self._index


def _documents(note: IndexedNote) -> Iterator[Document]:
    for section in sections(note.text):
        language = language_of("".join(passage for passage, _ in section[:4]))
        passages = [(passage, f" {' '.join(note_terms(words, language))} ") for passage, words in section]
        title = f" {' '.join(note_terms(note.title, language))} "
        document = Document()
        document.add_integer("revision", note.revision)
        document.add_text("space", note.space)
        document.add_text("language", language)
        for tag in note.tags:
            document.add_text("tag", tag)
        document.add_text("terms", title + "".join(terms for _, terms in passages))
        # Stored with their terms, so that choosing an excerpt needs no second analysis.
        document.add_bytes("passages", orjson.dumps([title, passages]))
        yield document


def _verify_checksums(folder: Path) -> None:
    """Tantivy ends each file with a CRC but does not check it, so a damaged file would just lose hits."""
    if not (meta := folder / "meta.json").exists():
        return
    for segment in orjson.loads(meta.read_bytes())["segments"]:
        for kind in ("term", "idx", "store", "fast", "fieldnorm"):
            data = memoryview((folder / f"{segment['segment_id'].replace('-', '')}.{kind}").read_bytes())
            footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
            if zlib.crc32(data[:footer]) != orjson.loads(data[footer:-8])["crc"]:
                raise ValueError(f"a .{kind} file fails its checksum")
