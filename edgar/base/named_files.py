"""The files that a prompt or a tool call names. A hook asks, so this imports little."""

import os
from collections.abc import Mapping

_MOST_CHARACTERS = 4_000
_MOST_FILES = 100
_PATH_FIELDS = ("file_path", "notebook_path", "path", "filePath", "target_file")
_PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_SEPARATORS = "\"'`<>|;&=,“”‘’「」、，。：？！"


def files_of_call(arguments: Mapping[str, object], folder: str) -> list[str]:
    """The file of a file tool, those of a patch, or those that a shell command names."""
    files = [value for field in _PATH_FIELDS if isinstance(value := arguments.get(field), str)]
    command = arguments.get("command")
    if isinstance(command, list):
        command = " ".join(map(str, command))
    if isinstance(command, str):
        headings = [line for line in command.split("\n") if line.startswith(_PATCH_HEADINGS)]
        files += [line.partition(": ")[2].strip() for line in headings]
        if not headings:
            files += [word for word in _words(command) if _is_file(folder, word)]
    return files[:_MOST_FILES]


def files_in_prompt(prompt: str, folder: str) -> list[str]:
    """Files that exist, and paths such as `src/new.py`. `Node.js` and `and/or` are neither."""
    words = _words(prompt)
    return [word for word in words if _is_path(word) or _is_file(folder, word)][:_MOST_FILES]


def relative_to(checkout: str, folder: str, file: str) -> str | None:
    """The path, seen from `folder`, within the checkout and with forward slashes. None outside."""
    if "\0" in file:
        return None
    given = os.path.abspath(os.path.join(folder, os.path.expanduser(file)))
    inside = os.path.join(checkout, "")
    path = given if given.startswith(inside) else os.path.realpath(given)
    return path.removeprefix(inside).replace(os.sep, "/") if path.startswith(inside) else None


def _words(text: str) -> list[str]:
    text = text[:_MOST_CHARACTERS]
    # A name with spaces stands in quotes.
    words = [part for quote in "\"'`" for part in text.split(quote)[1::2] if "\n" not in part]
    for separator in _SEPARATORS:
        text = text.replace(separator, " ")
    words += [_without_decoration(word) for word in text.split() if "://" not in word]
    return list(dict.fromkeys(words))


def _without_decoration(word: str) -> str:
    """`(@src/app.py:12).` is `src/app.py`."""
    word = word.lstrip("(@*").rstrip(".:?!)*").partition("#")[0]
    path, colon, lines = word.rpartition(":")
    while colon and lines.replace("-", "").isdecimal():
        word = path
        path, colon, lines = word.rpartition(":")
    return word


def _is_path(word: str) -> bool:
    folders, _, name = word.replace(os.sep, "/").rpartition("/")
    return bool(folders) and name.partition(".")[2][:1].isalpha() and " " not in word


def _is_file(folder: str, word: str) -> bool:
    return os.path.isfile(os.path.join(folder, word))
