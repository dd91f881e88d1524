"""The imported facts that an agent reads by itself, from the file that they came from."""

import os
from collections import defaultdict
from collections.abc import Callable, Container

from edgar.base import log
from edgar.memory.anchors import anchor_of, file_of
from edgar.memory.view import View

_ANCHORED = (
    "facts INDEXED BY facts_with_anchors "
    "WHERE status = 'active' AND anchor != '' AND source IS NOT NULL"
)


def already_loaded(view: View, loaded_files: Callable[[], Container[str]]) -> set[int]:
    """A fact counts only while its lines are still in the file. `loaded_files` are real paths."""
    rows = view.db.execute(f"SELECT id, source, anchor FROM {_ANCHORED} AND {view.in_view}")
    anchors_by_file: dict[str, dict[int, str]] = defaultdict(dict)
    for id, source, anchor in rows:
        anchors_by_file[file_of(source)][id] = anchor
    files = loaded_files() if anchors_by_file else ()
    loaded = set()
    for name, anchors in anchors_by_file.items():
        path = os.path.realpath(view.context.project.checkout / os.path.expanduser(name))
        if path in files:
            lines = _checksums_in(path)
            loaded |= {id for id, anchor in anchors.items() if lines.issuperset(anchor.split())}
    return loaded


def source_files(view: View) -> set[str]:
    """The files that `already_loaded` may look at."""
    rows = view.db.execute(f"SELECT source FROM {_ANCHORED} AND {view.in_view}")
    names = {file_of(source) for (source,) in rows}
    return {str(view.context.project.checkout / os.path.expanduser(name)) for name in names}


def _checksums_in(path: str) -> set[str]:
    """The agents read their files as UTF-8, so they get nothing from one in another encoding."""
    if not os.path.isfile(path):
        return set()
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return set(anchor_of(file.read(2**22).split("\n")).split())
    except OSError as error:
        log.fault("Cannot read an agent's instructions", error)
        return set()
