"""A text's digest: the salted hash by which memory knows an exact repeat, even after a purge."""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from hashlib import blake2b

#: Where case changes what a program does.
_LITERAL = (
    r"`[^`]+`"  # Code.
    r"|(?<![\w-])-[A-Za-z]+"  # A short option.
    r"|\$\{?[A-Za-z_]\w*|[%\\][A-Za-z]"  # A variable, a format code or an escape.
    r"|(?<!\S)(?:~|\.\.?)?/[\w./-]*\w|(?<![\w./-])[\w.-]+/[\w./-]*\.\w+"  # A path.
)


def normalised(text: str) -> str:
    """Equal for exact repeats: it ignores spacing, a final full stop and the case of prose."""
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    if re.sub(_LITERAL, "", plain).isupper() and plain.isupper():
        return _folded(text)  # In a text that is all capitals, case says nothing.
    with_capitals = [found for found in re.findall(_LITERAL, plain) if found != found.lower()]
    return "\n".join([_folded(text), *with_capitals])


def digest(text: str, salt: str) -> str:
    return _hash(normalised(text), salt)


def purge_digests(text: str, salt: str) -> set[str]:
    """What a purge of this text may have left. Format 1 ignored all case, and the text is gone."""
    return {digest(text, salt), _hash(_folded(text), salt)}


def _folded(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain.rstrip(".!。 ") or plain


def _hash(text: str, salt: str) -> str:
    return blake2b(text.encode(), key=bytes.fromhex(salt), digest_size=16).hexdigest()


def own_salt(db: sqlite3.Connection) -> str:
    """The salt of all texts that this store holds. A purged fact has a salt in its own row."""
    return str(db.execute("SELECT max(value) FROM meta WHERE name = 'key'").fetchone()[0])


def all_salts(db: sqlite3.Connection) -> set[str]:
    purged = db.execute("SELECT DISTINCT salt FROM facts WHERE salt IS NOT NULL")
    return {own_salt(db), *(salt for (salt,) in purged)}
