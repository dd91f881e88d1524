"""What learning reads: a prompt, and the sentences in it that are the person's own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from edgar.memory.boundary import Quote

LONGEST_SENTENCE = 300
#: Past this, a prompt is mostly pasted, and only its two ends are read.
LONGEST_PROMPT = 4_000

_FENCE = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*|\Z)|<(\w[\w-]{0,30})>\n.*?(?:</\2>|\Z)"
_PASTED_LINE = re.compile(
    r"(?:    |\t)(?![ \t]*[-*] )"
    r"|\s*(?:[>#$|{}<@!+\[]|/[/*]|\*/|-- |-  |\d{4}-\d\d|\d\d:\d\d|\d+[→|:]\s|at \S+\(|File \")"
    r"|\s*(?:Traceback|diff --git|npm |[\w.]*(?:Error|Exception|Warning)\b[:\[])"
    r"|\s*(?:error|warning|note|hint|help|info|fatal)[:\[]|\s*(?:ERROR|WARN|INFO|DEBUG|FAIL)"
    r"|\s*(?:def|class|import|from|const|let|function|return|export) .*[(=:;]"
    r"|.*(?:[{};]\s*$|\.\w{1,4}:\d+)"
)
#: What follows one of these is somebody else's text.
_HANDS_OVER = re.compile(
    r"(?i)\b(?:says?|said|wrote|reads|prints?|shows?|this|these|following|below|log|output|error"
    r"|e-?mail|message|text|docs?|readme|review|comment|ticket|issue|saying)\s*:(?!\S)"
    r"|\bhere(?:'s|’s| is| are)\b|\bthe following\b|^(?:translate|proofread|summari[sz]e|rewrite)\b"
    r"|^you are an? "
)
_OWN_LIST = re.compile(r"(?i)\b(?:remember|rules?|conventions?|preferences?|in mind)\b")
_SENTENCE = re.compile(
    r"(?:`[^`\n]{0,200}`|\"[^\"\n]{0,200}\"|“[^”\n]{0,200}”|\b(?:e\.g|i\.e|vs)\.|[.!?](?=\S)"
    r"|[^.!?。！？])++[.!?。！？]*"
)


class Typed(NamedTuple):
    """A `typed` block of a session that may be learned from."""

    text: str
    session: str
    turn: int
    agent: str = ""

    @property
    def session_key(self) -> str:
        """Two agents can use one id for different sessions."""
        return f"{self.agent} {self.session}"

    @property
    def kind(self) -> str:
        return "typed"

    def quote(self, words: str) -> Quote:
        return Quote(self, self.session, self.turn, words, self.agent)


def own_sentences(prompt: str) -> Iterator[str]:
    """Each stands in the prompt word for word. Code, logs and quoted text are left out."""
    for line in _own_lines(prompt):
        for sentence in _SENTENCE.findall(re.sub(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+", "", line)):
            if _HANDS_OVER.search(sentence.strip()) and not _OWN_LIST.search(sentence):
                return
            if len(sentence) <= LONGEST_SENTENCE:
                yield sentence.strip()


def _own_lines(prompt: str) -> list[str]:
    is_long = len(prompt) > LONGEST_PROMPT
    if is_long and "```" not in prompt:
        head, tail = prompt[:LONGEST_SENTENCE], prompt[-LONGEST_SENTENCE:]
        return _own_lines(head.rpartition("\n")[0])[:1] + _own_lines(tail.partition("\n\n")[2])
    lines = [line for line in re.sub(_FENCE, "", prompt).splitlines() if line.strip()]
    pasted = [number for number, line in enumerate(lines) if _PASTED_LINE.match(line)]
    # What lies between two pasted lines was pasted with them.
    return lines[: pasted[0]] + lines[pasted[-1] + 1 :] if pasted else lines
