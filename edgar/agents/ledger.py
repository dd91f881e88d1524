"""What `connect` changed in one agent's files, so that `disconnect` takes back exactly that."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from edgar.agents.settings import Made, Setting, SettingsFile

#: What can be switched on and off separately: the connection, and turning off auto-memory.
CONNECTION, OWN_MEMORY = "connection", "own memory"


class Ledger:
    """The entries are as `connections.json` stores them, by path."""

    def __init__(self, entries: dict[str, Any]) -> None:
        self.entries = entries
        self.opened: dict[Path, SettingsFile] = {}

    def open(self, path: Path) -> SettingsFile:
        if path not in self.opened:
            self.opened[path] = SettingsFile(path)
        return self.opened[path]

    def made(self, purpose: str) -> Iterator[Made]:
        """Yield the settings that were made for that purpose, the latest first."""
        for name, entry in self.entries.items():
            for item in reversed(entry["made"]):
                if item["purpose"] == purpose:
                    setting = Setting(Path(name), tuple(item["keys"]), item["value"], item["among"])
                    yield Made(setting, item["replaced"], item["depth"])

    def apply(self, purpose: str, wanted: list[Setting]) -> None:
        self.take_back(purpose, [s for s in wanted if self.open(s.path).has(s)])
        for setting in wanted:
            file = self.open(setting.path)
            if not file.has(setting):
                self._record(purpose, file.apply(setting))

    def claim(self, settings: list[Setting]) -> None:
        """A hook or server that `connect` would write is edgar's, even if the ledger was lost."""
        known = [made.setting for made in self.made(CONNECTION)]
        for setting in settings:
            named = "edgar" in str(setting.value)
            if named and setting not in known and self.open(setting.path).has(setting):
                self._record(CONNECTION, Made(setting, [], 0))
                self.entries[str(setting.path)]["created"] |= not setting.keys

    def take_back(self, purpose: str, keeping: list[Setting]) -> list[str]:
        """Returns a line for each setting that the person has edited, and that therefore stays."""
        left = []
        for made in list(self.made(purpose)):
            setting = made.setting
            if setting in keeping:
                continue
            file = self.open(setting.path)
            if not file.revert(made) and purpose == CONNECTION and remains(file, setting):
                what = f"`{'.'.join(setting.keys)}` in " if setting.keys else ""
                left.append(f"{what}{setting.path} was edited since, so it stays. Remove it there.")
            items = self.entries[str(setting.path)]["made"]
            gone = (list(setting.keys), setting.among)
            items[:] = [item for item in items if (item["keys"], item["among"]) != gone]
        return left

    def _record(self, purpose: str, made: Made) -> None:
        path, keys, value, among = made.setting
        missing = [str(folder) for folder in path.parents if not folder.exists()]
        fresh = {"made": [], "created": not os.path.lexists(path), "folders": missing}
        item = {"keys": list(keys), "value": value, "among": among, "purpose": purpose}
        item |= {"replaced": made.replaced, "depth": made.depth}
        self.entries.setdefault(str(path), fresh)["made"].append(item)


def remains(file: SettingsFile, setting: Setting) -> bool:
    """Whether the setting is still there, perhaps edited."""
    found = file.get(setting.keys) if setting.keys else file.text
    if setting.among and isinstance(found, list):
        return any(map(setting.resembles, found))
    return bool(found) and setting.resembles(found)
