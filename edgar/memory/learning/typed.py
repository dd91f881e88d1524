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
    r"|\s*(?:[#$|{}<!+\[❯➜⏺⎿●✓✔✗✘⨯\u2500-\u257f]|@@"
    r"|/[/*]|\*/|-- |-  |\d{4}-\d\d|\d\d:\d\d|\d+[→|:]\s|at \S+\(|File \")"
    r"|\s*(?:Traceback|diff --git|npm |[\w.]*(?:Error|Exception|Warning)\b[:\[])"
    r"|\s*(?:error|warning|note|hint|help|info|fatal)[:\[]|\s*(?:ERROR|WARN|INFO|DEBUG|FAIL)"
    r"|\s*(?:def|class|import|from|const|let|function|return|export) .*[(=:;]"
    r"|.*(?:[{};]\s*$|\.\w{1,4}:\d+)"
)
#: A heading or a bold label opens a document: a plan, a review or an agent's own report.
_DOCUMENT = re.compile(r"(?m)^[ \t]*(?:#{1,6} \S|(?:[-*] |\d+\. )?\*\*[^*\n]+\*\*|⏺|={4,}$)")
_IDENTIFIER = re.compile(r"[a-z][A-Z]|\w_\w|\w\(\)|`")
_PERSONAL = re.compile(r"(?i)\b(?:i|me|my|we|us|our|you|your|let['’]?s)\b")
_SHORTEST_REVIEW = 200
#: What follows one of these is somebody else's text.
_HANDS_OVER = re.compile(
    r"(?i)\b(?:says?|said|wrote|reads|prints?|shows?|this|these|following|below|log|output|error"
    r"|e-?mail|message|text|docs?|readme|reviews?|comments?|feedback|plan|ticket|issue|saying)\s*:(?!\S)"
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
    #: The same for a session, its forks and its copies. Empty if it has none.
    family: str = ""

    @property
    def session_key(self) -> str:
        """Two agents can use one id for different sessions."""
        return f"{self.agent} {self.session}"

    @property
    def occasion(self) -> str:
        """What is typed again in a fork is another try, and no sign of a habit."""
        return self.family or self.session_key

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
    prompt = re.sub(_FENCE, "", prompt)
    if len(prompt) > LONGEST_PROMPT:
        head, tail = prompt[:LONGEST_SENTENCE], prompt[-LONGEST_SENTENCE:]
        ending = "" if _DOCUMENT.search(prompt) else tail.partition("\n\n")[2]
        return _own_lines(head.rpartition("\n")[0])[:1] + _own_lines(ending)
    prompt = _DOCUMENT.split(prompt, maxsplit=1)[0]
    lines = [line for line in prompt.splitlines() if line.strip()]
    # People answer between the lines that they quote, so those do not enclose a paste.
    lines = [line for line in lines if not line.lstrip().startswith(">")]
    pasted = [number for number, line in enumerate(lines) if _is_pasted(line)]
    # What lies between two pasted lines was pasted with them.
    return lines[: pasted[0]] + lines[pasted[-1] + 1 :] if pasted else lines


def _is_pasted(line: str) -> bool:
    return bool(_PASTED_LINE.match(line)) or _is_review(line.strip())


def _is_review(paragraph: str) -> bool:
    """Long, finished prose about code, in which nobody speaks and nobody is spoken to."""
    is_finished = paragraph[0].isupper() and paragraph.endswith(".")
    is_about_code = len(_IDENTIFIER.findall(paragraph)) >= 2
    is_long = len(paragraph) >= _SHORTEST_REVIEW
    return is_long and is_finished and is_about_code and not _PERSONAL.search(paragraph)
