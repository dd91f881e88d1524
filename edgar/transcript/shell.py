"""Which shell commands may have changed files. A transcript does not say what they changed."""

from __future__ import annotations

import re
import shlex

_READING_PROGRAMS = frozenset(
    """
    ls cat head tail wc grep egrep rg find fd tree pwd cd echo printf which type file stat du df
    date env printenv sort uniq cut tr diff cmp nl jq sed awk sleep true false test [ basename
    dirname realpath readlink whoami uname ps column less
    """.split()
)
_READING_SUBCOMMANDS = {
    # Staging, committing and pushing leave the working files as they are.
    "git": """status log diff show branch add commit push fetch blame grep remote tag rev-parse
        rev-list ls-files ls-tree ls-remote cat-file merge-base reflog describe shortlog""".split(),
    "gh": "api issue run search auth".split(),
}
_WRITING_FLAGS = {
    "sed": r"-[a-zA-Z]*i|--in-place",
    "awk": r"-i|.*>",
    "find": r"-(?:delete|exec|ok|fprint)",
    "fd": r"-[xX]|--exec",
    "sort": r"-o|--output",
    "env": r"[^-]",
}
#: Redirections that write no file of the project.
_HARMLESS_REDIRECTION = r"\d?>&\d|[\d&]?>>?\s*/(?:dev/null|tmp/\S+)"
#: As in `git commit -m "$(cat <<'EOF' … EOF)"`.
_QUOTED_DOCUMENT = r"(?s)\$\(cat <<-?['\"]?(\w+)['\"]?\n.*?\n\s*\1\s*\)"
_LONGEST_COMMAND = 20_000


def may_change_files(command: str) -> bool:
    """False only where every part is a program that is known to leave files alone."""
    if len(command) > _LONGEST_COMMAND:
        return True
    plain = re.sub(_HARMLESS_REDIRECTION, "", re.sub(_QUOTED_DOCUMENT, "", command))
    if "$(" in plain or "`" in re.sub(r"'[^']*'", "", plain):
        return True
    lexer = shlex.shlex(plain.replace("\\\n", " "), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    parts: list[list[str]] = [[]]
    try:
        for word in lexer:
            if not word or word.strip("();<>|&\n"):
                parts[-1].append(word)
            elif ">" in word:
                return True
            elif word != "<":
                parts.append([])
    except ValueError:  # A quote is left open.
        return True
    return not all(_only_reads(words) for words in parts if words)


def _only_reads(words: list[str]) -> bool:
    program, *arguments = words
    if program in _READING_SUBCOMMANDS:
        if arguments[:1] == ["-C"]:
            arguments = arguments[2:]
        subcommand, *rest = [word for word in arguments if not word.startswith("-")] or [""]
        is_about_a_pull_request = (program, subcommand) == ("gh", "pr")
        if is_about_a_pull_request:
            return rest[:1] not in (["checkout"], ["merge"])
        return subcommand in _READING_SUBCOMMANDS[program]
    writes = _WRITING_FLAGS.get(program)
    has_writing_flag = writes is not None and any(re.match(writes, word) for word in arguments)
    return program in _READING_PROGRAMS and not has_writing_flag
