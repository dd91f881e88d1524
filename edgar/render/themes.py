"""Themes: TOML files, bundled in `themes/` or in the person's own folder, in one format."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from edgar.base.config import save_setting
from edgar.base.context import Context
from edgar.base.errors import EdgarError
from edgar.base.text import read_text

FORMAT_VERSION = 1
COLOURS = (
    *("background", "surface", "selection", "foreground", "muted"),
    *("primary", "accent", "success", "warning", "error"),
)


class Theme(NamedTuple):
    name: str
    dark: bool
    #: The name of a Pygments style.
    code_style: str
    colours: dict[str, str]


class Themes(NamedTuple):
    by_name: dict[str, Theme]
    chosen: Theme
    problems: list[str]


def bundled_folder() -> Path:
    """Inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "themes" if (package / "themes").is_dir() else package.parent / "themes"


def own_folder(context: Context) -> Path:
    return context.home.config / "themes"


def load_themes(context: Context) -> Themes:
    """A bad file spoils only itself."""
    themes, problems = {}, []
    for folder in (bundled_folder(), own_folder(context)):
        for path in sorted(folder.glob("*.toml")):
            try:
                themes[path.stem] = _read(path, check_style=folder != bundled_folder())
            except EdgarError as error:
                problems.append(str(error))
            except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
                problems.append(f"{path}: {error}.")
    name = context.config.theme
    if name not in themes:
        known = ", ".join(themes)
        problems.append(f"{context.home.config_file}: `theme` is `{name}`. Choose from {known}.")
    return Themes(themes, themes.get(name, themes["dark"]), problems)


def choose_theme(context: Context, name: str) -> None:
    context.config.theme = name
    save_setting(context.home.config_file, "theme", name)


def _read(path: Path, check_style: bool) -> Theme:
    values = tomllib.loads(read_text(path))
    colours, style = values.get("colors"), values.get("code_style")

    def require(holds: object, field: str, remedy: str) -> None:
        if not holds:
            raise EdgarError(f"{path}: `{field}` is wrong or missing.", remedy)

    require(values.get("format", 1) == FORMAT_VERSION, "format", "Make it 1, or upgrade edgar.")
    require(isinstance(values.get("dark"), bool), "dark", "Make it true or false.")
    require(isinstance(colours, dict), "colors", "Make it a table.")
    assert colours is not None
    for name in {**dict.fromkeys(COLOURS), **colours}:
        require(name in COLOURS, f"colors.{name}", f"Use only {', '.join(COLOURS)}.")
        valid = re.fullmatch("#[0-9a-fA-F]{6}", str(colours.get(name)))
        require(valid, f"colors.{name}", 'Give a colour such as "#1a2b3c".')
    if check_style:
        from pygments.styles import get_all_styles

        require(style in list(get_all_styles()), "code_style", "Name a Pygments style.")
    return Theme(path.stem, values["dark"], str(style), colours)


def contrast(first: str, second: str) -> float:
    """The WCAG contrast ratio of two `#rrggbb` colours, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    channels = [value / 255 for value in bytes.fromhex(colour[1:])]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])
