"""Where edgar keeps its own files."""

from __future__ import annotations

import os
import sys
from pathlib import Path


class Home:
    """Three folders: `data` is the truth, `cache` can be deleted, `config` is the person's."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        folder = folder or os.environ.get("EDGAR_HOME")
        #: The folder that --home or EDGAR_HOME named, if one did.
        self.chosen = Path(os.path.abspath(os.path.expanduser(folder))) if folder else None
        if self.chosen:
            self.data = self.config = self.chosen
            self.cache = self.chosen / "cache"
        elif sys.platform == "linux":
            # Importing platformdirs would slow every hook. A test holds these to its answers.
            self.data = _xdg("XDG_DATA_HOME", "~/.local/share")
            self.cache = _xdg("XDG_CACHE_HOME", "~/.cache")
            self.config = _xdg("XDG_CONFIG_HOME", "~/.config")
        else:
            from platformdirs import PlatformDirs

            folders = PlatformDirs("edgar", appauthor=False)
            self.data = folders.user_data_path
            self.cache = folders.user_cache_path
            self.config = folders.user_config_path

    @property
    def config_file(self) -> Path:
        return self.config / "config.toml"

    @property
    def projects_file(self) -> Path:
        return self.data / "projects.json"

    @property
    def log_file(self) -> Path:
        return self.cache / "edgar.log"

    @property
    def input_history(self) -> Path:
        """What was typed into `edgar shell`. Purging a fact erases it here too."""
        return self.data / "history"


def _xdg(variable: str, default: str) -> Path:
    folder = os.environ.get(variable, "")
    return Path(folder if os.path.isabs(folder) else os.path.expanduser(default), "edgar")
