"""The files that Claude Code records whole: in results, and as snapshots for `/rewind`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from edgar.agents.content import parts_of
from edgar.base import log
from edgar.base.files import file_inside
from edgar.base.when import read_time
from edgar.transcript.copies import FileCopy
from edgar.transcript.file import MAX_SPILL_BYTES, file_name
from edgar.transcript.model import Json, as_object, as_text
from edgar.transcript.source import Source


def copies_in_result(record: Json) -> Iterator[FileCopy]:
    detail = as_object(record.get("toolUseResult"))
    parts = parts_of(as_object(record.get("message")).get("content")) if detail else []
    call_id = as_text(parts[0].get("tool_use_id")) if parts else ""
    if not call_id:
        return
    path, original = as_text(detail.get("filePath")), detail.get("originalFile")
    # An edit of a large file records an empty original.
    if path and original and isinstance(original, str):
        yield FileCopy(path, original, call_id)
        if detail.get("userModified") and detail.get("oldString"):
            old, new = as_text(detail["oldString"]), as_text(detail.get("newString"))
            text = original.replace(old, new, -1 if detail.get("replaceAll") else 1)
            yield FileCopy(path, text, call_id, after=True)
    if path and detail.get("type") in ("create", "update") and detail.get("content"):
        yield FileCopy(path, as_text(detail["content"]), call_id, after=True)
    read = as_object(detail.get("file"))
    is_whole = read.get("startLine") == 1 and read.get("numLines") == read.get("totalLines")
    if is_whole and isinstance(read.get("content"), str):
        yield FileCopy(as_text(read.get("filePath")), read["content"], call_id)


def snapshots(record: Json, source: Source) -> Iterator[FileCopy]:
    """Each prompt has one of every file edited so far. A file's first edit adds one before it."""
    snapshot = as_object(record.get("snapshot"))
    backups = as_object(snapshot.get("trackedFileBackups"))
    if "trackingPath" in record:
        backups = {as_text(record["trackingPath"]): record.get("backup")}
    at_prompt = bool(snapshot) and not record.get("isSnapshotUpdate")
    taken = read_time(snapshot.get("timestamp"))
    folder = Path(source.path).parent.parent.parent / "file-history"
    for path, backup in backups.items():
        name = as_text(as_object(backup).get("backupFileName"))
        time = taken if at_prompt else read_time(as_object(backup).get("backupTime"))
        stored = file_inside(folder, f"{source.id}/{file_name(name)}") if name else None
        # An update repeats the copies that its prompt's snapshot had.
        if stored is None or not time or time < taken:
            continue
        try:
            if stored.stat().st_size <= MAX_SPILL_BYTES:
                text = stored.read_bytes().decode(errors="surrogateescape")
                yield FileCopy(path, text, time=time, at_prompt=at_prompt)
        except OSError as error:
            log.fault("A snapshot of a file cannot be read", error)
