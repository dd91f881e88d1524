"""What search and recall agree on about words."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from contextlib import closing

#: For a character class: scripts written without spaces (Thai, kana, Han) and Hangul.
CJK = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"

_STOP_WORDS = """
a about after all also am an and any are as at be because been before being both but by can could
d did do does doing during each for from had has have having he her here hers him his how i if in
into is it its just ll m me might more most my of on or other our ours re s shall she should so
some such t than that the their theirs them then there these they this those to too us ve very was
we were what when where which while who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def stems(words: Iterable[str]) -> dict[str, str]:
    """Map each word to its Porter stem, by the stemmer that SQLite already has."""
    listed = list(words)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(
            "CREATE VIRTUAL TABLE words "
            "USING fts5(word, tokenize = 'porter', content = '', columnsize = 0)"
        )
        db.execute("CREATE VIRTUAL TABLE found USING fts5vocab(words, 'instance')")
        db.executemany("INSERT INTO words (rowid, word) VALUES (?, ?)", enumerate(listed))
        found = dict(db.execute("SELECT doc, term FROM found WHERE offset = 0"))
    return {word: found.get(number, word) for number, word in enumerate(listed)}
