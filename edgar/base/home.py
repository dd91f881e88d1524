"""Where edgar keeps its own files."""

from __future__ import annotations

import os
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
    def input_history(self) -> Path:
        """What was typed into `edgar shell`. Purging a fact erases it here too."""
        return self.data / "history"
