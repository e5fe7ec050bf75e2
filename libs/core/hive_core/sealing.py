"""Encryption of what is stored in Postgres, so that the database alone gives away no secret."""

import os

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from hive_core.keys import derive

_NONCE_BYTES = 12


class Sealer:
    """AES-256-GCM. `context` names the row, so a sealed value cannot be moved to another one."""

    def __init__(self, master_key: str) -> None:
        self._cipher = AESGCM(bytes.fromhex(derive(master_key, "sealing")))

    def seal(self, plain: bytes, context: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, context.encode())

    def open(self, sealed: bytes, context: str) -> bytes:
        return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], context.encode())
