"""Which files a shell command may have changed, going by its words. Nothing is run."""

from __future__ import annotations

import posixpath
import re
import shlex
from dataclasses import dataclass, field

from edgar.transcript.shell import may_change_files

_LONGEST_COMMAND = 100_000
_OPERATORS = "();<>|&\n"
_DOCUMENT = r"(?s)<<-?[ \t]*['\"]?(\w+)['\"]?([^\n]*)\n.*?\n[ \t]*\1\b"
#: Words that stand before the program, and leave the deciding to it.
_LEAD_IN = (
    r"(?:\w+=\S* |(?:do|then|else|if|while|time|env|command|xargs|npx|bunx|!|\{) |timeout \S+ "
    r"|(?:uv|poetry) run |(?:pnpm|bundle) exec |python[\d.]* -m )*"
)
#: Tests, builds and checks write their own output, and leave the sources alone. A project's own
#: `lint` task is not among them, as it often fixes what it finds.
_CHECK = (
    r"(?:pytest|unittest|mypy|pyright|flake8|pylint|tsc|jest|vitest|eslint|rspec|shellcheck"
    r"|ruff check|biome (?:check|lint)|golangci-lint|gofmt -[ld]"
    r"|go (?:test|build|vet|list|doc|version|env)|cargo (?:test|build|check|clippy)"
    r"|(?:npm|pnpm|yarn|bun|mise|make|just|task|dotnet|mvn|gradle)(?: run)?"
    r" (?:test|build|typecheck)(?::(?!fix|update)[\w:-]+)?"
    r"|git (?:worktree|config|check-ignore|show-ref|for-each-ref|stash (?:list|show))"
    r"|git (?:checkout -b|switch -c) \S+$"
    r"|mktemp|seq|uuidgen|md5(?:sum)?|sha\d*sum|read|gh repo view"
    r"|mkdir|rmdir|export|set|for|done|fi|exit|kill|wait|\})(?: |$)"
)
_FIXING_FLAG = r" (?:--?(?:fix|write|update|apply|bless|snapshot-update)\S*|-[uw])(?: |$)"
#: These change only the files that they are given.
_FILE_PROGRAMS = ("rm", "mv", "cp", "touch", "tee", "chmod", "ln", "git rm", "git mv")
_RESTORING = r"git (?:-C \S+ )?(?:checkout|switch|restore|reset|stash|revert|clean|apply)\b|patch "


@dataclass
class Reach:
    """Paths are as the command gave them, joined to any folder that it changed to."""

    any_file: bool = False
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    #: It may have taken changes back, so a later copy of a file says nothing of the time before.
    restores: bool = False


def reach_of(command: str) -> Reach:
    if not may_change_files(command):
        return Reach()
    if len(command) > _LONGEST_COMMAND:
        return Reach(any_file=True)
    plain = re.sub(r"\d?>&\d", "", re.sub(_DOCUMENT, r"\2", command)).replace("\\\n", " ")
    lexer = shlex.shlex(plain, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:  # A quote is left open.
        return Reach(any_file=True)
    reach, folder = Reach(), ""
    words: list[str] = []
    remaining = iter([*tokens, ";"])
    for token in remaining:
        if not token or token.strip(_OPERATORS):
            words.append(token)
        elif ">" in token:
            _name(reach, reach.written, folder, [next(remaining, "")])
        elif token != "<":
            if words[:1] == ["cd"]:
                folder = posixpath.join(folder, words[-1])
            elif words:
                _add_program(reach, folder, words)
            words = []
    return reach


def _add_program(reach: Reach, folder: str, words: list[str]) -> None:
    line = " ".join(re.sub(r"\s", "_", word) or "_" for word in words)
    lead_in = re.match(_LEAD_IN, line + " ")
    skipped = lead_in[0] if lead_in else ""
    words, line = words[skipped.count(" ") :], line[len(skipped) :]
    # The words are quoted again, so a substitution in them has to be judged apart.
    inner = [found for word in words for found in re.findall(r"\$\(([^()]*)\)", word)]
    reach.any_file |= any(may_change_files(command) for command in inner)
    if not words or line.startswith("#"):
        return
    if not may_change_files(shlex.join(word.replace("$(", "(") for word in words)):
        return
    if re.match(_CHECK, line) and not re.search(_FIXING_FLAG, line):
        return
    program = " ".join(words[:2]) if words[0] == "git" else words[0]
    reach.restores |= re.match(_RESTORING, line) is not None
    arguments = words[program.count(" ") + 1 :]
    if program == "sed":  # Only its first script stays among the arguments.
        scripts = [number + 1 for number, word in enumerate(arguments) if word == "-e"]
        arguments = [word for number, word in enumerate(arguments) if number not in scripts[1:]]
    given = [word for word in arguments if word and word[0] != "-"]
    if "xargs" in skipped or program not in (*_FILE_PROGRAMS, "sed"):
        reach.any_file = True
    elif program in ("rm", "git rm") and "--cached" not in words:
        _name(reach, reach.removed, folder, given)
    else:
        # Their first argument is a script or a mode, or is only read.
        skips_first = program in ("sed", "chmod", "cp", "ln")
        _name(reach, reach.written, folder, given[1:] if skips_first else given)


def _name(reach: Reach, paths: list[str], folder: str, given: list[str]) -> None:
    for path in (posixpath.join(folder, name) for name in given):
        if re.search(r"[$`*?\[{]", path) or posixpath.basename(path.rstrip("/")) in (".", ".."):
            reach.any_file = True
        else:
            paths.append(path)
