from sqlalchemy import BigInteger, Text
from sqlalchemy.orm import Mapped, mapped_column

from hive_brain.database import Base
from hive_brain.notes.tables import Trust


class VaultFileRow(Base):
    """A note's file, and what both held when they last agreed. It outlives the note until the file is in the trash."""

    __tablename__ = "vault_files"

    note_id: Mapped[str] = mapped_column(primary_key=True)
    path: Mapped[str]
    """Relative to the vault, in POSIX form."""
    stamp: Mapped[str]
    """The file's size, times and inode. While they stay the same, it is not read again."""
    file_hash: Mapped[str | None]
    """None until the file is known to exist."""
    writing_hash: Mapped[str | None]
    """Committed before a write, so that the file is known as ours after a crash."""
    revision: Mapped[int | None] = mapped_column(BigInteger)
    content_hash: Mapped[str | None]
    """Of the note's columns that a file holds."""
    text_hash: Mapped[str | None] = mapped_column(index=True)
    """Of the text alone, by which a copy is known."""
    trust: Mapped[Trust] = mapped_column(Text)
    missing: Mapped[bool]
    """The file vanished along with all the others. The note stays until the owner decides."""


class VaultFolderRow(Base):
    """The one folder that the files were last seen in."""

    __tablename__ = "vault_folder"

    identity: Mapped[str] = mapped_column(primary_key=True)
    path: Mapped[str]
