import os

from tests.fakes.recording_server import Reply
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


def test_urls_and_files_are_fed_together(hive, owner, receiver, tmp_path):
    receiver.answer = lambda request: Reply(unique("words"), 404 if "gone" in request.path else 200)
    word = unique("word").replace("-", "")
    (tmp_path / "old.txt").write_text(word)
    os.utime(tmp_path / "old.txt", (10**9, 10**9))
    done = hive.command("hive", "feed", f"{receiver.url}/gone", tmp_path, f"{receiver.url}/here")
    assert (done.returncode, done.stdout) == (1, "Fed 2 files. 1 failed.\n")
    assert "/gone: The server answered 404" in done.stderr
    assert owner.call("brain.search", query=word)["hits"][0]["date"].startswith("2001-09-09")
