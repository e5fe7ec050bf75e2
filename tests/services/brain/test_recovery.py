import shutil

from tests.support.api import eventually


def test_the_index_follows_postgres_whatever_happens_to_it(new_hive, tmp_path):
    hive = new_hive().start()
    owner, folder = hive.owner, hive.home / "data" / "brain"

    def save():
        return owner.call("brain.save", title="Boiler", text="The boiler is in the cellar.")["id"]

    def found():
        return {hit["id"] for hit in owner.call("brain.search", query="cellar", limit=100)["hits"]}

    def restart_after(mishap):
        brain = hive.part("brain")
        brain.suspend()
        mishap()
        hive.kill_part("brain")
        eventually(lambda: owner.attempt("brain.status").status_code == 200)

    def restore_old_copy():
        shutil.rmtree(folder)
        shutil.copytree(tmp_path / "old", folder)

    def flip_bytes():
        for file in folder.rglob("*.term"):
            file.write_bytes(bytes(40) + file.read_bytes()[40:])

    ids = {save(), doomed := save()}
    assert found() == ids
    shutil.copytree(folder, tmp_path / "old")
    owner.call("brain.delete", id=doomed)
    ids.remove(doomed)

    mishaps = [
        lambda: None,
        restore_old_copy,
        flip_bytes,
        lambda: next(folder.rglob("meta.json")).write_text("{"),
        lambda: shutil.rmtree(folder),
    ]
    for mishap in mishaps:
        ids.add(save())  # Killed before the index has it.
        restart_after(mishap)
        assert found() == ids
        eventually(lambda: owner.call("brain.status").items() >= {"notes": len(ids), "pending": 0}.items())

    shutil.rmtree(folder)  # Under the running brain.
    ids.add(save())
    assert found() == ids
    ids.add(save())
    eventually(lambda: owner.call("brain.status")["pending"] == 0, what="indexing without a search")
