"""The database's format, as the migrations that lead to it. A released one is never edited."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable

#: "edgm", in the file's header, so that another program's database is never taken for ours.
APPLICATION_ID = 0x6564676D
#: The project number of facts that hold everywhere.
GLOBAL = 0

_SECTION = "CASE WHEN kind = 'identity' THEN 0 WHEN pinned THEN 1 WHEN project THEN 2 ELSE 3 END"
_DOUBT = (
    "CASE trust WHEN 'canonical' THEN 0 WHEN 'confirmed' THEN 1 WHEN 'working' THEN 2 ELSE 3 END"
)
_AGE = "CASE kind WHEN 'identity' THEN id ELSE -id END"
_BRIEFED = "status = 'active' AND kind != 'summary'"

_FIRST = f"""
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE projects (id INTEGER PRIMARY KEY, root TEXT NOT NULL, remote TEXT, born TEXT);
CREATE TABLE facts (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    digest TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'forgotten'
        CHECK (status IN ('pending', 'active', 'superseded', 'rejected', 'forgotten')),
    kind TEXT NOT NULL,
    project INTEGER NOT NULL,
    provenance TEXT NOT NULL,
    session TEXT,
    source TEXT,
    trust TEXT NOT NULL DEFAULT 'speculative'
        CHECK (trust IN ('speculative', 'working', 'confirmed', 'canonical')),
    pinned INTEGER NOT NULL DEFAULT 0,
    replaces TEXT NOT NULL DEFAULT '',
    superseded_by INTEGER,
    undone INTEGER NOT NULL DEFAULT 1,
    purged INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    edition INTEGER NOT NULL DEFAULT 0,
    request INTEGER,
    defended INTEGER NOT NULL DEFAULT 0,
    probation_until REAL,
    created REAL NOT NULL,
    uses INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX facts_by_digest ON facts (digest);
CREATE INDEX facts_by_status ON facts (status, project);
CREATE INDEX facts_by_request ON facts (request) WHERE request IS NOT NULL;
CREATE INDEX facts_in_brief_order ON facts ({_SECTION}, {_DOUBT}, {_AGE}, project) WHERE {_BRIEFED};
CREATE VIEW briefed_facts AS
    SELECT id, text, stale, project, {_SECTION} AS section, {_DOUBT} AS doubt, {_AGE} AS age
    FROM facts INDEXED BY facts_in_brief_order WHERE {_BRIEFED};
CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    fact INTEGER NOT NULL,
    provenance TEXT NOT NULL,
    session TEXT,
    source TEXT,
    reason TEXT NOT NULL,
    created REAL NOT NULL
);
CREATE TABLE evidence (
    fact INTEGER NOT NULL,
    request INTEGER NOT NULL,
    quote TEXT NOT NULL,
    session TEXT NOT NULL,
    turn INTEGER NOT NULL,
    UNIQUE (fact, request, session, turn, quote)
);
CREATE TABLE citations (
    fact INTEGER NOT NULL,
    edition INTEGER NOT NULL,
    project INTEGER NOT NULL,
    path TEXT NOT NULL,
    first INTEGER,
    last INTEGER,
    revision TEXT,
    content TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    length INTEGER NOT NULL,
    copies INTEGER NOT NULL
);
CREATE INDEX citations_by_fact ON citations (fact, edition);
CREATE TABLE operations (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    session TEXT,
    project INTEGER NOT NULL,
    undoable INTEGER NOT NULL,
    target INTEGER
);
CREATE INDEX operations_by_session ON operations (session) WHERE session IS NOT NULL;
CREATE TABLE changes (
    operation INTEGER NOT NULL,
    fact INTEGER NOT NULL,
    field TEXT NOT NULL,
    old,
    new,
    PRIMARY KEY (operation, fact, field)
) WITHOUT ROWID;
CREATE INDEX changes_by_fact ON changes (fact);
CREATE VIEW active_facts AS SELECT id, text FROM facts WHERE status = 'active';
CREATE VIRTUAL TABLE stems USING fts5(
    text, content = 'active_facts', content_rowid = 'id', tokenize = 'porter unicode61'
);
CREATE VIRTUAL TABLE trigrams USING fts5(
    text, content = 'active_facts', content_rowid = 'id', tokenize = 'trigram'
);
CREATE TABLE terms (
    term TEXT NOT NULL,
    project INTEGER NOT NULL,
    fact INTEGER NOT NULL,
    PRIMARY KEY (term, project, fact)
) WITHOUT ROWID
"""

_SECOND = f"""
ALTER TABLE facts ADD COLUMN uid TEXT NOT NULL DEFAULT '';
ALTER TABLE facts ADD COLUMN salt TEXT;
ALTER TABLE requests ADD COLUMN uid TEXT NOT NULL DEFAULT '';
ALTER TABLE operations ADD COLUMN uid TEXT NOT NULL DEFAULT '';
UPDATE facts SET uid = derived_uid('facts', id, created);
UPDATE facts SET salt = (SELECT value FROM meta WHERE name = 'key') WHERE purged;
UPDATE facts SET digest = digest_of(text) WHERE NOT purged;
UPDATE requests SET uid = derived_uid('requests', id, created);
UPDATE operations SET uid = derived_uid('operations', id, time);
CREATE UNIQUE INDEX facts_by_uid ON facts (uid);
CREATE UNIQUE INDEX requests_by_uid ON requests (uid);
CREATE UNIQUE INDEX operations_by_uid ON operations (uid);
CREATE INDEX facts_by_salt ON facts (salt) WHERE salt IS NOT NULL;
ALTER TABLE evidence RENAME TO old_evidence;
CREATE TABLE evidence (
    fact INTEGER NOT NULL,
    request INTEGER NOT NULL,
    quote TEXT NOT NULL,
    session TEXT NOT NULL,
    turn INTEGER NOT NULL,
    agent TEXT NOT NULL,
    UNIQUE (fact, request, agent, session, turn, quote)
);
INSERT INTO evidence SELECT *, '' FROM old_evidence ORDER BY rowid;
DROP TABLE old_evidence;
ALTER TABLE facts ADD COLUMN topic TEXT NOT NULL DEFAULT '';
ALTER TABLE facts ADD COLUMN position REAL NOT NULL DEFAULT 0;
ALTER TABLE facts ADD COLUMN paths TEXT NOT NULL DEFAULT '';
ALTER TABLE facts ADD COLUMN anchor TEXT NOT NULL DEFAULT '';
ALTER TABLE facts ADD COLUMN redacted INTEGER NOT NULL DEFAULT 0;
UPDATE facts SET position = first_position(id, kind, provenance, trust);
DROP VIEW briefed_facts;
DROP INDEX facts_in_brief_order;
CREATE INDEX facts_in_brief_order ON facts ({_SECTION}, position, project)
    WHERE {_BRIEFED} AND paths = '';
CREATE INDEX facts_for_paths ON facts (position) WHERE {_BRIEFED} AND paths != '';
CREATE INDEX facts_by_topic ON facts (status, topic) WHERE topic != '';
CREATE INDEX facts_with_anchors ON facts (project) WHERE status = 'active' AND anchor != '';
CREATE VIEW briefed_facts AS SELECT *, {_SECTION} AS section
    FROM facts INDEXED BY facts_in_brief_order WHERE {_BRIEFED} AND paths = '';
CREATE VIEW path_facts AS SELECT *
    FROM facts INDEXED BY facts_for_paths WHERE {_BRIEFED} AND paths != ''
"""


def _create(db: sqlite3.Connection) -> None:
    _run(db, _FIRST)
    db.execute("INSERT INTO meta VALUES ('key', ?)", (os.urandom(32).hex(),))
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _add_identity_and_order(db: sqlite3.Connection) -> None:
    """Give rows what another store needs to know them, and facts a topic, a position and paths."""
    from edgar.memory.order import first_position

    (salt,) = db.execute("SELECT max(value) FROM meta WHERE name = 'key'").fetchone()

    def uid(table: str, number: int, time: float) -> str:
        from edgar.memory.uids import derived_uid  # A new, empty store has no need of it.

        return derived_uid(salt, table, number, time)

    def digest_of(text: str) -> str:
        from edgar.memory.digests import digest

        return digest(text, salt)

    db.create_function("digest_of", 1, digest_of)
    db.create_function("derived_uid", 3, uid)
    db.create_function("first_position", 4, first_position)
    _run(db, _SECOND)


def _run(db: sqlite3.Connection, script: str) -> None:
    # `executescript` would commit the transaction.
    for statement in script.split(";"):
        db.execute(statement)


#: Entry N takes a database from version N to version N + 1.
MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [_create, _add_identity_and_order]


def latest_version() -> int:
    return len(MIGRATIONS)


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection, to: int | None = None) -> None:
    """Apply each missing migration, with its version number, in a transaction of its own."""
    while True:
        db.execute("BEGIN IMMEDIATE")
        with db:
            version = version_of(db)
            if version >= (latest_version() if to is None else to):
                return
            MIGRATIONS[version](db)
            db.execute(f"PRAGMA user_version = {version + 1}")
