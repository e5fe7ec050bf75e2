"""Installing skills, and what agents get of them."""

import base64
import io
import os
import stat
import subprocess
import zipfile
from hashlib import sha256
from pathlib import Path

import pytest

from tests.fakes.recording_server import RecordingServer, Reply
from tests.fakes.scripted_model import use
from tests.support.api import refused, unique
from tests.support.programs import require_program

REAL_SKILLS = Path(__file__).parents[4] / "shared/data/skills"


@pytest.fixture
def name():
    return unique("skill").lower().replace("_", "-")


def manifest(name, extra="", body="Answer in rhyme."):
    return f"---\nname: {name}\ndescription: Writes verse.\n{extra}---\n{body}\n"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return base64.b64encode(data.getvalue()).decode()


def install(owner, name, **options):
    files = {f"{name}/SKILL.md": manifest(name), f"{name}/forms/sonnet.md": "Fourteen lines."}
    return owner.call("skills.install", zipBase64=zipped(files), **options)


def listed(owner, name):
    return next((skill for skill in owner.call("skills.list")["skills"] if skill["name"] == name), None)


def test_a_run_is_told_of_its_skills_and_reads_them_on_demand(owner, model, name):
    agent = owner.new_agent(model.url)
    assert install(owner, name)["agents"] == []
    owner.call("subagents.run", task="Go", agent=agent)
    assert name not in model.received[-1].body and "skills_read" not in model.prompts[-1].tools

    owner.call("skills.enable", name=name, agent=agent)
    steps = [use("skills_read", name=name), use("skills_read", name=name, path="./forms/sonnet.md"), "Done"]
    model.script = lambda prompt: steps[len(prompt.results)]
    assert owner.call("subagents.run", task="Go", agent=agent)["result"] == "Done"
    assert f"{name}: Writes verse." in model.received[1].body and "rhyme" not in model.received[1].body
    first, second = model.prompts[-1].results
    assert (first["text"], first["files"], second["text"]) == (manifest(name), ["forms/sonnet.md"], "Fourteen lines.")
    assert "skills.offered" not in str(owner.call("activity.list"))


def test_only_its_agents_read_a_skill_and_a_deleted_agent_is_forgotten(owner, name):
    agent = owner.new_agent()
    install(owner, name)
    owner.call("skills.enable", name=name, agent=agent)
    refused(owner.attempt("skills.enable", name=name, agent="nobody"), 404)
    for stranger in (owner.as_agent(), owner.new_app("brain-read")):
        refused(stranger.attempt("skills.read", name=name), 404)
    reader = owner.as_agent(agent)
    assert "rhyme" in reader.call("skills.read", name=name)["text"]
    owner.call("skills.disable", name=name, agent=agent)
    refused(reader.attempt("skills.read", name=name), 404)
    owner.call("skills.enable", name=name, agent=agent)
    owner.call("agents.delete", id=agent)
    assert listed(owner, name)["agents"] == []


def test_the_hash_pins_the_content(owner, name):
    refused(owner.attempt("skills.install", zipBase64=zipped({"SKILL.md": manifest(name)}), expectedHash="0" * 64), 409)
    assert listed(owner, name) is None
    pinned = install(owner, name)["hash"]
    assert install(owner, name, expectedHash=f"sha256:{pinned.upper()}")["hash"] == pinned
    other = zipped({"SKILL.md": manifest(name, body="Other")})
    refused(owner.attempt("skills.install", zipBase64=other), 409, "skill-differs")
    assert listed(owner, name)["hash"] == pinned
    replaced = owner.call("skills.install", zipBase64=other, replace=True)
    listing = f"{sha256(manifest(name, body='Other').encode()).hexdigest()}  SKILL.md\n"
    assert (replaced["hash"], len(replaced["files"])) == (sha256(listing.encode()).hexdigest(), 1)


def test_a_skill_as_windows_or_a_mac_saves_it_installs(owner, name):
    text = "\ufeff" + manifest(name, "metadata:\n  version: 1.0\n").replace("\n", "\r\n")
    files = {f"all\\{name}\\skill.md": text, f"__MACOSX/{name}/SKILL.md": "", f"all/{name}/.DS_Store": ""}
    skill = owner.call("skills.install", zipBase64=zipped(files))
    assert (skill["description"], [file["path"] for file in skill["files"]]) == ("Writes verse.", ["SKILL.md"])


def symlink(path):
    member = zipfile.ZipInfo(path)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a/README.md": ""}, "no SKILL.md"),
        ({"a/SKILL.md": "# Title"}, "must open with"),
        ({"a/SKILL.md": manifest("b")}, "its folder is a"),
        ({"SKILL.md": manifest("Two--Words")}, "lowercase"),
        ({"SKILL.md": manifest("a" * 65)}, "1 to 64"),
        ({"SKILL.md": "---\nname: a\n---\n"}, "`description`"),
        ({"SKILL.md": manifest("a", "version: 1\n")}, "unknown keys: version"),
        ({"SKILL.md": manifest("a", "license: Use when: ever\n")}, "not valid YAML"),
        ({"SKILL.md": manifest("a", f"license: {'[' * 5000}\n")}, "not valid YAML"),
        ({"SKILL.md": manifest("a").encode("utf-16")}, "UTF-8"),
        ({"a/SKILL.md": manifest("a"), "b/SKILL.md": manifest("b")}, "subfolder: a, b"),
        ({"a/SKILL.md": manifest("a"), "a/../../x": ""}, "leads out"),
        ({"a/SKILL.md": manifest("a"), symlink("a/x"): "../x"}, "is a link"),
    ],
)
def test_a_bad_skill_is_refused_with_the_cause(owner, files, cause):
    assert cause in refused(owner.attempt("skills.install", zipBase64=zipped(files)), 422, "invalid-skill")["detail"]


def test_a_zip_that_expands_too_far_or_is_no_zip_is_refused(owner):
    refused(owner.attempt("skills.install", zipBase64=zipped({"SKILL.md": manifest("a"), "x": bytes(21 * 2**20)})), 413)
    refused(owner.attempt("skills.install", zipBase64="AAAA"), 422, "invalid-skill")


def test_the_command_installs_a_folder_and_manages_it(hive, owner, tmp_path, name):
    (tmp_path / name / "forms").mkdir(parents=True)
    (tmp_path / name / "SKILL.md").write_text(manifest(name))
    (tmp_path / name / "forms/sonnet.md").write_text("Fourteen lines.")
    added = hive.command("hive", "skill", "add", str(tmp_path / name))
    assert install(owner, name)["hash"] in added.stdout
    agent = owner.new_agent()
    hive.command("hive", "skill", "enable", name, agent)
    assert agent in hive.command("hive", "skill", "list").stdout
    hive.command("hive", "skill", "remove", name)
    (tmp_path / name / "link").symlink_to(tmp_path)
    assert "is a link" in hive.command("hive", "skill", "add", str(tmp_path / name)).stderr
    assert listed(owner, name) is None


@pytest.mark.skipif(not REAL_SKILLS.is_dir(), reason="the published skills are not here")
def test_published_skills_install(hive, owner):
    for folder in (path.parent for path in REAL_SKILLS.glob("*/SKILL.md")):
        assert hive.command("hive", "skill", "add", str(folder)).returncode == 0
        assert owner.call("skills.read", name=folder.name)["text"] == (folder / "SKILL.md").read_text()


class Repository(RecordingServer):
    """A real repository, served by `git http-backend`."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.program, self.protocol = folder, require_program("git"), "version=2"
        self.git("init", "-b", "main")

    def git(self, *arguments, input=None, **environment):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"]
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "PATH": os.environ["PATH"]}
        command = [self.program, *identity, *arguments]
        return subprocess.run(command, cwd=self.folder, input=input, env=environment, capture_output=True).stdout

    def commit(self, files):
        for path, content in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(content)
        self.git("add", ".")
        self.git("commit", "-m", "Change")
        return self.git("rev-parse", "HEAD").decode().strip()

    def answer(self, request):
        if request.path.startswith("/moved"):
            return Reply(status=301, headers={"location": request.path.replace("/moved", "/.git")})
        path, _, query = request.path.partition("?")
        variables = {"GIT_PROJECT_ROOT": str(self.folder), "GIT_HTTP_EXPORT_ALL": "1", "GIT_PROTOCOL": self.protocol}
        variables |= {"REQUEST_METHOD": request.method, "PATH_INFO": path, "QUERY_STRING": query}
        variables["CONTENT_TYPE"] = request.headers.get("content-type", "")
        head, _, body = self.git("http-backend", input=request.body.encode(), **variables).partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().lower().splitlines())
        return Reply(body, int(headers.pop("status", "200")[:3]), headers)


@pytest.fixture
def repository(owner, tmp_path):
    with Repository(tmp_path) as server:
        owner.call("network.allow", host=server.host)
        yield server
        owner.attempt("network.remove", host=server.host)


@pytest.mark.parametrize("protocol", ["version=2", "version=0"])
def test_a_skill_installs_from_git_by_branch_tag_or_commit(owner, repository, name, protocol):
    repository.protocol = protocol
    long = "".join(f"Line {number}\n" for number in range(500))  # Alike files are sent as deltas.
    files = {f"skills/{name}/SKILL.md": manifest(name), f"skills/{name}/forms/sonnet.md": "Fourteen lines."}
    first = repository.commit(files | {"skills/b/SKILL.md": manifest("b", body=long), "notes.md": long})
    repository.git("tag", "-a", "v1", "-m", "First")
    repository.git("branch", "old")
    second = repository.commit({f"skills/{name}/SKILL.md": manifest(name, body="Second")})
    source = {"url": f"{repository.url}/.git", "subfolder": f"skills/{name}"}
    pinned = install(owner, name)["hash"]
    for ref in ("v1", "old", first):
        assert owner.call("skills.installFromGit", **source, ref=ref)["hash"] == pinned
    refused(owner.attempt("skills.installFromGit", **source), 409, "skill-differs")
    moved = source | {"url": f"{repository.url}/moved"}
    assert owner.call("skills.installFromGit", **moved, replace=True)["origin"].endswith(second)
    assert "Second" in owner.call("skills.read", name=name)["text"]
    refused(owner.attempt("skills.installFromGit", **source, ref="nope"), 404)
    refused(owner.attempt("skills.installFromGit", **source, ref="1" * 40), 502)
    refused(owner.attempt("skills.installFromGit", url=f"{repository.url}/nothing"), 502)


def test_git_goes_through_the_outbound_check_and_the_same_limits(owner, repository, name):
    url = f"{repository.url}/.git"
    refused(owner.attempt("skills.installFromGit", url=url), 404)
    (repository.folder / "link").symlink_to("SKILL.md")
    repository.commit({"SKILL.md": manifest(name)})
    assert "is a link" in refused(owner.attempt("skills.installFromGit", url=url), 422)["detail"]
    repository.commit({"large": "0" * 129 * 2**20})
    assert "unpacked" in refused(owner.attempt("skills.installFromGit", url=url), 413)["detail"]
    owner.call("network.remove", host=repository.host)
    repository.received.clear()
    refused(owner.attempt("skills.installFromGit", url=url), 403, "address-refused")
    by_name = url.replace("127.0.0.1", "localhost")
    assert "https" in refused(owner.attempt("skills.installFromGit", url=by_name), 422)["detail"]
    refused(owner.attempt("skills.installFromGit", url=by_name.replace("http", "https")), 403, "address-refused")
    refused(owner.attempt("skills.installFromGit", url=f"file://{repository.folder}"), 422)
    assert repository.received == []


def test_escapes_in_a_description_are_joined_or_refused(owner, name):
    def described(text):
        return zipped({"SKILL.md": manifest(name).replace("Writes verse.", f'"{text}"')})

    for escape in (r"\ud800", r"\UFFFFFFFF", r"\U00110000"):
        refusal = refused(owner.attempt("skills.install", zipBase64=described(escape)), 422, "invalid-skill")
        assert "no character" in refusal["detail"]
    owner.call("skills.install", zipBase64=described(r"Ship it \ud83d\ude80"))
    assert listed(owner, name)["description"] == "Ship it 🚀"
