"""The ids of facts, requests and operations that are unique across machines. They are ULIDs.

`edgar.base.ids` makes the same ids with a library, but importing that slows an `add` by 5%.
"""

from __future__ import annotations

import os
from hashlib import blake2b

DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
LENGTH = 26
_RANDOM_BYTES = 10


def new_uid(time: float) -> str:
    return _ulid(time, os.urandom(_RANDOM_BYTES))


def derived_uid(salt: str, table: str, id: int, time: float) -> str:
    """The uid for a row of format 1. It is the same in every copy of that row's store.

    Copies that have diverged use one number for different rows, so the time is hashed too.
    The text is not, because one copy may have purged it.
    """
    row = f"{salt} {table} {id} {time!r}"
    return _ulid(time, blake2b(row.encode(), digest_size=_RANDOM_BYTES).digest())


def _ulid(time: float, randomness: bytes) -> str:
    number = int(time * 1000) << 8 * _RANDOM_BYTES | int.from_bytes(randomness)
    return "".join([DIGITS[number >> 5 * digit & 31] for digit in reversed(range(LENGTH))])
