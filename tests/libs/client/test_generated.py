import re
import subprocess
import sys

from hive_infra.generate_client import FOLDER, generate

PROGRAM = """
from hive_client import AsyncHive, Hive

def blocking(hive: Hive) -> str:
    hive.brain.search(query=1)  # wrong
    hive.brain.search(querry="boiler", query="")  # wrong
    hive.brain.search()  # wrong
    hive.brian  # wrong
    hive.apps.decide(request_id="a", decision="maybe")  # wrong
    hive.brain.feed(files=[{"name": "a.txt"}])  # wrong
    hive.brain.status()["nodes"]  # wrong
    hive.brain.feed(files=[{"name": "a.txt", "dataBase64": ""}], idempotency_key="once")
    return hive.brain.search(query="boiler", limit=3)["hits"][0]["title"]

async def asynchronous(hive: AsyncHive) -> int:
    hive.brain.status()["notes"]  # wrong
    await hive.subagents.run(task=None)  # wrong
    return (await hive.brain.status())["notes"]
"""


def test_the_typed_methods_match_the_declarations(tmp_path):
    generate(tmp_path)
    fresh, kept = ({path.name: path.read_text() for path in folder.glob("*.py")} for folder in (tmp_path, FOLDER))
    assert kept == fresh, "Run `python -m hive_infra.generate_client`."


def test_mypy_catches_wrong_calls_and_passes_right_ones(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "program.py"], cwd=tmp_path, capture_output=True, text=True
    )
    faulted = {int(line) for line in re.findall(r"^program.py:(\d+): error", checked.stdout, re.MULTILINE)}
    assert faulted == {number for number, line in enumerate(PROGRAM.split("\n"), 1) if "# wrong" in line}, checked
