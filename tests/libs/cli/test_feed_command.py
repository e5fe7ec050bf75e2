from tests.support.api import unique


def test_other_kinds_are_skipped_in_a_folder_and_fail_when_named(hive, tmp_path):
    for name in ("plan.MD", "photo.jpg", "Makefile"):
        (tmp_path / name).write_text("words")
    done = hive.command("hive", "feed", tmp_path)
    assert (done.returncode, done.stdout) == (
        0,
        "Fed 1 file. Skipped 2 files of a kind that the brain does not read.\n",
    )
    named = hive.command("hive", "feed", tmp_path / "photo.jpg")
    assert (named.returncode, named.stdout) == (1, "Fed 0 files. 1 failed.\n")


def test_an_edited_file_replaces_its_note_however_its_path_is_spelled(hive, owner, tmp_path):
    word = unique("word").replace("-", "")
    for day, path in (("Monday", tmp_path), ("Friday", tmp_path / ".." / tmp_path.name / "plan.md")):
        (tmp_path / "plan.md").write_text(f"{word} {day}")
        assert hive.command("hive", "feed", path).returncode == 0
    assert [hit["excerpt"] for hit in owner.call("brain.search", query=word)["hits"]] == [f"{word} Friday"]
