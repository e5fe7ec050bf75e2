"""Programs that some tests need."""

import os
import shutil

import pytest


def absent(what):
    """Skips the test and names what it lacks. In CI, which installs everything, it fails instead."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require_program(*names):
    """The path of the first of these that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or absent(f"{names[0]} on PATH")
