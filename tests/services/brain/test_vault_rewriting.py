"""A change through the API touches only its own lines of a file that the owner wrote."""

import pytest

from hive_brain.notes.tables import NoteRow
from hive_brain.vault.note_file import parse, render


def changed(before, **columns):
    note = NoteRow(id="note_1", trust="trusted", **parse("a.md", before.encode()).columns() | columns)
    return render(note, "a.md", before.encode()).decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Body", "---\ntags:\n- new\n---\nBody"),
        (
            "---\n# Mine\ntags:\n  - old\n\n# Too\nx:  'é'\n---\nBody",
            "---\n# Mine\n\n# Too\nx:  'é'\ntags:\n- new\n---\nBody",
        ),
        ("\ufeff---\r\nTags:\r\nx: 1\r\n---\r\nBody\r\n", "\ufeff---\r\nx: 1\r\ntags:\r\n- new\r\n---\r\nBody\r\n"),
        ("---\n{x: 1, tags: old}\n---\nBody", "---\nx: 1\ntags:\n- new\n---\nBody"),
        ("---\ntags: &t old\nx: *t\n---\nBody", "---\nx: old\ntags:\n- new\n---\nBody"),
        ("---\na: b: [\n---\nBody", "---\ntags:\n- new\n---\n---\na: b: [\n---\nBody"),
    ],
)
def test_new_tags(before, after):
    assert changed(before, tags=["new"]) == after


def test_a_new_text_leaves_the_front_matter_alone():
    front = "---\ntype: recipe\ndate: last spring\ntags: B, a\n---\n"
    assert changed(f"{front}Old #inline", text="New") == f"{front}New"


def test_a_tab_in_front_matter():
    kept = "---\nstatus:\tdéjà vu\n"
    assert changed(f"{kept}tags: old\nx:  1\n---\nBody", tags=["new"]) == f"{kept}x:  1\ntags:\n- new\n---\nBody"


def test_inline_tags_stay_out_of_the_front_matter():
    assert changed("A #todo", text="A #done", tags=["todo", "done", "new"]) == "---\ntags:\n- new\n---\nA #done"
