"""Installs a peer into an environment of its own."""

import shutil
import subprocess
import sys

from tests.interop.paths import TOOLS


class PeerMissing(Exception):
    pass


def installed(name, *packages, python=sys.executable):
    """The `bin` folder of an environment that has these packages."""
    folder = TOOLS / name
    receipt, wanted = folder / "packages.txt", "\n".join(packages)
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Installing {name} into {folder}", file=sys.stderr)
        _run(python, "-m", "venv", "--clear", folder)
        pip = ["uv", "pip", "install", "--python", folder] if shutil.which("uv") else [folder / "bin/pip", "install"]
        _run(*pip, "--quiet", *packages)
        receipt.write_text(wanted)
    return folder / "bin"


def from_conda_forge(program, package):
    folder = TOOLS / program
    if not (folder / "bin" / program).exists():
        if not shutil.which("micromamba"):
            raise PeerMissing(f"it needs {program}, or micromamba to install that")
        _run("micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge", package)
    return folder / "bin" / program


def _run(*command):
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise PeerMissing("it could not be installed")
