"""A text's digest: the salted hash by which memory knows an exact repeat, even after a purge."""

from __future__ import annotations

import sqlite3
import unicodedata
from hashlib import blake2b


def normalised(text: str) -> str:
    """Equal for exact repeats: it ignores case, spacing and a final full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain.rstrip(".!。 ") or plain


def digest(text: str, salt: str) -> str:
    return blake2b(normalised(text).encode(), key=bytes.fromhex(salt), digest_size=16).hexdigest()


def own_salt(db: sqlite3.Connection) -> str:
    """The salt of all texts that this store holds. A purged fact has a salt in its own row."""
    return str(db.execute("SELECT max(value) FROM meta WHERE name = 'key'").fetchone()[0])


def all_salts(db: sqlite3.Connection) -> set[str]:
    purged = db.execute("SELECT DISTINCT salt FROM facts WHERE salt IS NOT NULL")
    return {own_salt(db), *(salt for (salt,) in purged)}
