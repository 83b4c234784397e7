"""A node's Ed25519 key. Its public half, in hexadecimal, is the node's name."""

import hashlib
import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from bot.kernel.errors import EvoError
from bot.settings import Settings

FILE = "node.key"
SHORTEST_SECRET = 32


class Node:
    def __init__(self, secret: str) -> None:
        """Derive the key from the SHA-256 of the secret, so that any long random text will do."""
        self._private = Ed25519PrivateKey.from_private_bytes(hashlib.sha256(os.fsencode(secret)).digest())
        self.key = self._private.public_key().public_bytes_raw().hex()

    def sign(self, message: bytes) -> str:
        return self._private.sign(message).hex()


def node_of(settings: Settings) -> Node:
    """Return this deployment's key, from EVO_NODE_KEY or a secret made under EVO_HOME on first use."""
    file = settings.evo_home / FILE
    secret = (settings.evo_node_key or _kept(file)).strip()
    if len(secret) < SHORTEST_SECRET:
        place = "EVO_NODE_KEY" if settings.evo_node_key else file
        raise EvoError(
            f"{place} must hold at least {SHORTEST_SECRET} random characters: openssl rand -hex 32"
        )
    return Node(secret)


def signed_by(key: str, signature: str, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), message)
    except (InvalidSignature, ValueError):
        return False
    return True


def check_peers(settings: Settings) -> None:
    for peer in settings.evo_peers:
        if not re.fullmatch("[0-9a-f]{64}", peer.key):
            raise EvoError("EVO_PEERS must give each peer's public key as `evo node` prints it there")


def _kept(file: Path) -> str:
    if not file.exists():
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A link shows the whole file at once, and fails if another process came first.
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft, suppress(FileExistsError):
            print(secrets.token_hex(32), file=draft, flush=True)
            file.hardlink_to(draft.name)
    return file.read_text(encoding="utf-8-sig", errors="replace")
