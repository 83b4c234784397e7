"""The signed envelope: plain JSON, so that a person can read what it holds."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Annotated, Any, Literal, TypeVar

import rfc8785
from pydantic import AwareDatetime, Field, ValidationError

from bot.kernel.errors import EvoError
from bot.kernel.memory.assets import Hash, Id, Record
from bot.network.assets import Asset, Query, Report, Revocation, SentGene
from bot.network.keys import Node, signed_by

PROTOCOL = 1
MOST_ASSETS = 10_000
MESSAGE_BYTES = 4_000_000
"""The largest envelope that is accepted over HTTP."""
FRESH = timedelta(minutes=5)
NODE_HEADER = "Evo-Node"

Kind = Literal["export", "publish", "fetch", "answer", "report", "revoke"]
HOLDS: dict[Kind, type[Record]] = {
    "export": SentGene,
    "publish": SentGene,
    "fetch": Query,
    "answer": SentGene,
    "report": Report,
    "revoke": Revocation,
}

A = TypeVar("A")


class Refused(EvoError):
    def __init__(self, reason: str, status: int = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(reason)
        self.status = status


class Envelope(Record):
    protocol: int
    kind: Kind
    sender: Hash
    recipient: Hash | None
    """`None` for an exported file, which anyone may read."""
    timestamp: AwareDatetime
    nonce: Id
    """An answer has the nonce of its query."""
    content_hash: Hash
    signature: Annotated[str, Field(pattern=r"^[0-9a-f]{128}$")]
    assets: Annotated[tuple[Asset, ...], Field(max_length=MOST_ASSETS, fail_fast=True)]

    def holding(self, kind: type[A]) -> list[A]:
        return [asset for asset in self.assets if isinstance(asset, kind)]


def seal(
    node: Node, kind: Kind, assets: Sequence[Record], now: datetime, *, to: str | None = None, nonce: str = ""
) -> dict[str, Any]:
    """Build a signed envelope. The signature covers the assets through their hash."""
    content = [{"type": None} | asset.model_dump(mode="json") for asset in assets]
    head = {
        "protocol": PROTOCOL,
        "kind": kind,
        "sender": node.key,
        "recipient": to,
        "timestamp": now.isoformat(timespec="seconds"),
        "nonce": nonce or secrets.token_hex(16),
        "content_hash": content_hash(content),
    }
    return {**head, "signature": node.sign(rfc8785.dumps(head)), "assets": content}


def unseal(value: object) -> Envelope:
    """Verify an envelope's signature and hash. That says nothing of whether to trust its sender."""
    if not isinstance(value, dict) or type(version := value.get("protocol")) is not int or version < 1:
        raise Refused("it is not an envelope: it names no protocol version")
    if version > PROTOCOL:
        raise Refused(f"it has protocol version {version} and this Evo reads up to {PROTOCOL}: upgrade Evo")
    head = {name: field for name, field in value.items() if name not in ("assets", "signature")}
    signer = _validated(value | {"assets": ()})
    if not signed_by(signer.sender, signer.signature, _canonical(head)):
        raise Refused("its signature does not match: it was forged or changed", HTTPStatus.UNAUTHORIZED)
    envelope = _validated(value)
    if content_hash(value["assets"]) != envelope.content_hash:
        raise Refused("its assets do not match its content hash: they were changed", HTTPStatus.UNAUTHORIZED)
    if not all(isinstance(asset, HOLDS[envelope.kind]) for asset in envelope.assets):
        raise Refused(f"it holds an asset that does not belong in {envelope.kind!r}")
    return envelope


def receive(body: bytes, kind: Kind, *, sender: str, recipient: str, now: datetime) -> Envelope:
    """Verify an envelope that came over HTTP: its sender, recipient, route and age."""
    values = parse(body)
    envelope = unseal(values[0] if len(values) == 1 else None)
    if envelope.sender != sender:
        raise Refused("it was signed by another node than the one that it came from", HTTPStatus.UNAUTHORIZED)
    if (envelope.kind, envelope.recipient) != (kind, recipient):
        raise Refused("it was made for another node or another route", HTTPStatus.FORBIDDEN)
    if abs(now - envelope.timestamp) > FRESH:
        reason = (
            f"it is stale: its timestamp is more than {FRESH.seconds // 60} minutes from this node's clock"
        )
        raise Refused(reason, HTTPStatus.UNAUTHORIZED)
    return envelope


def parse(data: bytes) -> list[object]:
    """The JSON values that follow one another in `data`, however they are laid out."""
    decoder, values, place = json.JSONDecoder(object_pairs_hook=_without_repeats), [], 0
    try:
        text = data.decode(json.detect_encoding(data))
        while (place := json.decoder.WHITESPACE.match(text, place).end()) < len(text):  # type: ignore[attr-defined]
            value, place = decoder.raw_decode(text, place)
            values.append(value)
            if len(values) > 10 * MOST_ASSETS:
                raise Refused(f"it holds more than {10 * MOST_ASSETS:,} JSON values")
    except json.JSONDecodeError as error:
        raise Refused(f"it is not JSON, or it was cut short, at line {error.lineno}") from None
    except UnicodeDecodeError:
        raise Refused("it is not UTF-8 text") from None
    except (ValueError, RecursionError):
        raise Refused("its JSON is nested too deeply, or holds too long a number") from None
    return values


def content_hash(value: Any) -> str:
    return hashlib.sha256(_canonical(value)).hexdigest()


def fault_of(error: ValidationError) -> str:
    fault = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, fault['loc']))[:100]}: {fault['msg'][:200]}"


def _validated(value: object) -> Envelope:
    try:
        return Envelope.model_validate(value)
    except ValidationError as error:
        raise Refused(f"it is not a valid envelope ({fault_of(error)})") from None


def _canonical(value: Any) -> bytes:
    try:
        return rfc8785.dumps(value)
    except (ValueError, RecursionError):
        raise Refused("it holds a value that RFC 8785 cannot represent") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Refuse a repeated JSON key, with which a person could read one patch while Evo took another."""
    if len(found := dict(pairs)) < len(pairs):
        raise Refused("one of its JSON objects has the same key twice")
    return found
