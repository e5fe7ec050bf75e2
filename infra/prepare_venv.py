"""Makes `.venv` from a hashed requirements file, for the Makefile. Standard library only: nothing is installed yet."""

import hashlib
import shutil
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
VENV = PROJECT / ".venv"
PYTHON = VENV / "bin" / "python"


def prepare(requirements: Path) -> None:
    # The path counts too: an environment's commands stop working when the checkout is moved.
    inputs = requirements.read_bytes() + (PROJECT / "pyproject.toml").read_bytes() + bytes(PROJECT)
    wanted, stamp = hashlib.sha256(inputs).hexdigest(), VENV / f"{requirements.stem}.installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {requirements.name} into {VENV}. The first time takes a minute or two.", flush=True)
    if not PYTHON.exists():
        venv.create(VENV, clear=True, symlinks=True)
    install = installer()
    for arguments in (
        ["--require-hashes", "--requirement", str(requirements)],
        ["--no-deps", "--no-build-isolation", "--editable", str(PROJECT)],
    ):
        if subprocess.run([*install, "--quiet", *arguments]).returncode:
            sys.exit("The installation failed; the reason is above. Run make again to carry on.")
    stamp.write_text(wanted)


def installer() -> list[str]:
    """Debian and Ubuntu ship Python without ensurepip, so any installer that is there will do."""
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", str(PYTHON)]
    options = ["install", "--no-compile", "--disable-pip-version-check"]
    own_pip = [str(PYTHON), "-m", "pip"]
    if succeeds(*own_pip, "--version") or succeeds(str(PYTHON), "-m", "ensurepip"):
        return [*own_pip, *options]
    outer_pip = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    if succeeds(*outer_pip, "--version"):
        return [*outer_pip, *options]
    sys.exit(
        f"{sys.executable} has neither ensurepip nor pip. On Debian or Ubuntu, run "
        f"`sudo apt install python3.{sys.version_info.minor}-venv`, then run make again."
    )


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


if __name__ == "__main__":
    prepare(PROJECT / sys.argv[1])
