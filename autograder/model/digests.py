"""Digests that tell whether something has changed."""

import hashlib
import json


def digest_of(*parts: object) -> str:
    """A digest of bytes and of values that JSON can hold. Callers name each field, so no rename can change it."""
    text = json.dumps(parts, default=_digest_of_bytes, sort_keys=True)
    return _digest_of_bytes(text.encode())


def _digest_of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
