"""Encrypts and signs what goes into the store, with a key made from the setting `shared_secret`.

The entry's name is signed with its content, so a parcel cannot be given to another PC, or passed off as another's.
"""

import hashlib
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

_FORMAT = b"bach1"
_NONCE_BYTES = 12


class Seal:
    """ChaCha20-Poly1305 with a random nonce. scrypt makes it slow to guess a secret that a person has made up."""

    def __init__(self, secret: str) -> None:
        self._cipher = ChaCha20Poly1305(
            hashlib.scrypt(secret.encode(), salt=b"bach exchange", n=2**14, r=8, p=1, dklen=32)
        )

    def close(self, name: str, content: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return _FORMAT + nonce + self._cipher.encrypt(nonce, content, name.encode())

    def open(self, name: str, sealed: bytes) -> bytes | None:
        """None for what is incomplete, altered, renamed, or sealed with another secret."""
        start = len(_FORMAT) + _NONCE_BYTES
        if not sealed.startswith(_FORMAT) or len(sealed) < start:
            return None
        try:
            return self._cipher.decrypt(sealed[len(_FORMAT) : start], sealed[start:], name.encode())
        except InvalidTag:
            return None
