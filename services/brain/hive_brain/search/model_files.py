"""The embedding model's files, in a cache that all installs of this user share."""

import asyncio
import hashlib
import os
import secrets
from pathlib import Path

import httpx2
from platformdirs import user_cache_path

MODEL = "Xenova/all-MiniLM-L6-v2"
HUB = "huggingface.co"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"

_SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_MOST_BYTES = 30_000_000


def model_path(file: str) -> Path:
    return Path(os.environ.get("HIVE_MODELS") or user_cache_path("hivemindos") / "models").expanduser() / MODEL / file


def missing_files() -> list[str]:
    """Those that are absent or damaged."""
    return [file for file in _SHA256 if not _is_intact(model_path(file), file)]


async def download(client: httpx2.AsyncClient, files: list[str]) -> None:
    for file in files:
        path = model_path(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{secrets.token_hex(4)}.part")  # Another install may be fetching it too.
        try:
            with partial.open("wb") as output:
                url = f"https://{HUB}/{MODEL}/resolve/main/{file}"
                async with client.stream("GET", url, follow_redirects=True) as response:
                    response.raise_for_status()
                    async for chunk in response.aiter_bytes():
                        output.write(chunk)
                        if output.tell() > _MOST_BYTES:
                            break
            if not _is_intact(partial, file):
                raise ValueError(f"the downloaded {file} does not have the expected SHA-256")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _is_intact(path: Path, file: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == _SHA256[file]


if __name__ == "__main__":  # For building an image, where no install and so no dialer exists.
    asyncio.run(download(httpx2.AsyncClient(timeout=30), missing_files()))
