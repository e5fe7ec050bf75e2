"""What an app can ask for, in the words that the owner reads on the card."""

import re

from hive_core.schema import Model


class Capability(Model):
    id: str
    title: str
    description: str
    sensitive: bool
    """It reaches something that the owner is signed in to, or files on their computer."""


ASKABLE = {
    id: Capability(id=id, title=title, description=description, sensitive=sensitive)
    for id, title, description, sensitive in (
        (
            "browser",
            "Use a browser",
            "Visit, read, click and type on web pages, in a browser of its own with none of your sign-ins.",
            False,
        ),
        (
            "browser-signed-in",
            "Use your signed-in Chrome",
            "Open one of your Chrome profiles in a window that you can see, and act on sites as you.",
            True,
        ),
        (
            "browser-page-script",
            "Run code on web pages",
            "Run its own scripts, which can see and alter everything on the page that it has open.",
            True,
        ),
        (
            "browser-file-upload",
            "Upload files from this computer",
            "Give a file of yours to the site that it has open.",
            True,
        ),
        (
            "browser-cloud",
            "Start a cloud browser",
            "Rent a browser online, which costs money until it is closed.",
            False,
        ),
        (
            "computer",
            "Control apps on this computer",
            "Click and type in your programs. Buying, sending and deleting still wait for you.",
            True,
        ),
        (
            "brain-read",
            "Search your brain",
            "Find and read your shared notes, but not the private notes of other apps and agents.",
            False,
        ),
        (
            "brain-write",
            "Save to your brain",
            "Keep notes in a private space. A note for everyone waits for your review.",
            False,
        ),
        (
            "subagents",
            "Give jobs to your agents",
            "Start jobs on your models. They read only what this app may, and ask you before sending anything.",
            False,
        ),
        ("work", "Use your Work Board", "Add tasks, take them and report on them.", False),
    )
}

_MCP_SERVER = re.compile(r"mcp:([A-Za-z0-9][A-Za-z0-9_-]{0,63})")


def describe(id: str) -> Capability | None:
    """None if no app can be granted this."""
    if server := _MCP_SERVER.fullmatch(id):
        description = "Call its tools, with whatever account you connected it to."
        return Capability(id=id, title=f"Use the {server[1]} MCP server", description=description, sensitive=True)
    return ASKABLE.get(id)


def describe_all(ids: list[str]) -> list[Capability]:
    return [capability for id in ids if (capability := describe(id))]
