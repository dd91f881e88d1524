"""Erasing a fact's words from every file of edgar's memory."""

from __future__ import annotations

import re
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from edgar.base.errors import EdgarError
from edgar.base.files import locked, write_file
from edgar.base.home import Home
from edgar.base.text import decode
from edgar.memory import index, schema
from edgar.memory.backups import backup_folder
from edgar.memory.boundary import clean
from edgar.memory.database import checked_version, connect, database_path, lock_path
from edgar.memory.drafts import draft_folder
from edgar.memory.store import id_list

PURGED = "[purged]"


class Words:
    """The texts to erase, found whatever their case, wrapping or line marks."""

    def __init__(self, texts: Collection[str]) -> None:
        patterns = [
            r"\s[\s|]*".join(map(re.escape, text.rstrip(".").split() or [text]))
            for text in sorted(texts, key=len, reverse=True)
            if text
        ]
        # A short text must not match inside other words.
        bounded = "(?<![a-z0-9]){}(?![a-z0-9])".format
        joined = "|".join(p if len(p) > 12 else bounded(p) for p in patterns)
        self._pattern = re.compile(joined or "(?!)", re.IGNORECASE)

    def occur_in(self, text: str | None) -> bool:
        return bool(text and self._pattern.search(text))

    def erased_from(self, text: str | None) -> str | None:
        return text and self._pattern.sub(PURGED, text)


def words_of(db: sqlite3.Connection, digest: str) -> tuple[list[int], list[str], list[str]]:
    """The facts with this digest in any project, their stored texts, and their quotes."""
    facts = db.execute("SELECT id, text FROM facts WHERE digest = ?", (digest,)).fetchall()
    ids = [id for id, _ in facts]
    quotes = db.execute(f"SELECT quote FROM evidence WHERE fact IN ({id_list(ids)})")
    return ids, [text for _, text in facts if text], [quote for (quote,) in quotes]


def erase_rows(db: sqlite3.Connection, ids: list[int], words: Words) -> None:
    """Blank the facts, and their words wherever other facts' records quote them."""
    listed = id_list(ids)
    db.execute(f"UPDATE facts SET text = '', source = NULL WHERE id IN ({listed})")
    db.execute(f"DELETE FROM changes WHERE fact IN ({listed}) AND field = 'source'")
    db.execute(f"DELETE FROM evidence WHERE fact IN ({listed})")
    db.execute(f"DELETE FROM citations WHERE fact IN ({listed})")
    db.execute(f"UPDATE requests SET reason = '', source = NULL WHERE fact IN ({listed})")
    db.create_function("holds", 1, words.occur_in)
    db.create_function("erased", 1, words.erased_from)
    for table, column in (("evidence", "quote"), ("citations", "content"), ("requests", "reason")):
        db.execute(
            f"UPDATE OR REPLACE {table} SET {column} = erased({column}) WHERE holds({column})"
        )
    index.rebuild(db)  # FTS5 keeps a deleted text's words until its segments are merged.


def erase_elsewhere(home: Home, texts: list[str], words: Words) -> list[str]:
    """Scrub every file but the database. Returns a note for each backup that had to go."""
    notes = []
    with locked(lock_path(home)):
        for file in _files(backup_folder(home)):
            if file.suffix == ".db" and not _scrub_backup(file, texts, words):
                notes.append(f"The backup {file} could not be scrubbed, so it was deleted.")
                file.unlink()
        for file in _files(backup_folder(home)):
            if file.suffix != ".db":  # What a killed backup left.
                file.unlink()
    for file in _files(draft_folder(home)):
        _scrub_draft(file, words)
    _scrub_history(home.input_history, words)
    for cached in home.cache.glob("retrievers/*/*"):
        if cached.is_symlink() or not cached.is_dir():
            cached.unlink()
        elif cached.name != "models":  # Downloaded weights hold nothing of a person's.
            shutil.rmtree(cached)
    return notes


def compact(home: Home) -> None:
    """Write the file anew, so that no free page or gap keeps anything."""
    try:
        with closing(connect(database_path(home))) as db:
            db.execute("VACUUM")
    except sqlite3.Error as error:
        raise EdgarError(
            f"The fact is purged, but the database could not be compacted ({error}). "
            "Free some space, then purge it again."
        ) from None


def _scrub_backup(file: Path, texts: list[str], words: Words) -> bool:
    try:
        with closing(connect(file)) as db:
            checked_version(db, file)
            schema.migrate(db)
            # By text, since a backup from before a restore has other ids and another key.
            rows = db.execute("SELECT id, text FROM facts").fetchall()
            ids = [id for id, text in rows if text in texts]
            db.execute("BEGIN IMMEDIATE")
            with db:
                db.execute(
                    "UPDATE facts SET status = 'forgotten', purged = 1, undone = 0, "
                    f"request = NULL WHERE id IN ({id_list(ids)})"
                )
                erase_rows(db, ids, words)
            db.execute("VACUUM")
    except (sqlite3.Error, EdgarError):
        return False
    return True


def _scrub_draft(file: Path, words: Words) -> None:
    if file.suffix == ".json":  # Ids only.
        return
    data = file.read_bytes()
    try:
        text = decode(data, file)
    except EdgarError:
        text = data.decode(errors="replace")
    if words.occur_in(text):
        write_file(file, (words.erased_from(text) or "").encode())


def _scrub_history(file: Path, words: Words) -> None:
    """Drop whole entries. prompt-toolkit writes a `#` line, then each typed line after a `+`."""
    if not file.is_file():
        return
    text = file.read_bytes().decode(errors="surrogateescape")
    entries = re.findall(r"(?:\n?#.*\n)?(?:\+.*\n?)+|.*\n|.+", text)
    # What was typed may have had a secret where the fact has the mark of its redaction.
    typed = (re.sub(r"(?m)^\+", "", entry) for entry in entries)
    held = [words.occur_in(line) or words.occur_in(clean(line)) for line in typed]
    if any(held):
        rest = "".join(entry for entry, gone in zip(entries, held, strict=True) if not gone)
        write_file(file, rest.encode(errors="surrogateescape"))


def _files(folder: Path) -> Iterator[Path]:
    return (file for file in sorted(folder.glob("*")) if file.is_file())
