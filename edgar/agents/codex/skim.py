"""The fields of Codex's records that a scan looks at. The rest is most of the bytes."""

from typing import Any, TypedDict


class Payload(TypedDict, total=False):
    type: Any
    role: Any
    message: Any
    content: Any
    summary: Any
    id: Any
    call_id: Any
    name: Any
    namespace: Any
    arguments: Any
    input: Any
    action: Any
    source: Any
    error: Any
    model: Any
    cwd: Any


class _Envelope(TypedDict):
    #: A record without one is of the first format, and is read whole.
    payload: Payload


class Skimmed(_Envelope, total=False):
    type: Any
    timestamp: Any
    ordinal: Any
    metadata: Any
