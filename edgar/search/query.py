"""Reading a query. Whatever is typed means something: there is no syntax error."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from edgar.base.errors import UsageError
from edgar.base.text import one_line, well_formed
from edgar.base.words import STOP_WORDS
from edgar.search.filters import FREE_TEXT_FILTERS, STATES, Filter, states_named
from edgar.search.tokenizer import is_cjk, tokens

FILTERS = ("agent", *FREE_TEXT_FILTERS, "is")
_QUESTION_WORDS = (
    "what",
    "when",
    "where",
    "which",
    "who",
    "why",
    "how",
    "did",
    "does",
    "is",
    "was",
)
_MOST_TERMS = 32
_PIECE = r'(-?)(?:(\w+):)?(?:["“]([^"”]*)["”]?|(\S+))'


class Term(NamedTuple):
    text: str
    tokens: list[str]
    quoted: bool = False
    #: It is still being typed, or ends in `*`.
    unfinished: bool = False

    @property
    def is_word(self) -> bool:
        return len(self.tokens) == 1 and not self.quoted and not is_cjk(self.tokens[0][0])


class Query:
    def __init__(self, text: str, *, typing: bool = False) -> None:
        self.terms: list[Term] = []
        self.excluded: list[Term] = []
        self.filters: list[Filter] = []
        #: The names of the filters that have no value yet.
        self.bare_filters: list[str] = []
        text = well_formed(text[:4000]).replace("\0", " ")
        for found in re.finditer(_PIECE, text):
            minus, name, quoted, bare = found.groups()
            if name and _is_filter(name.lower(), bare or quoted):
                self.filters.append(Filter(name.lower(), bare or quoted, not minus))
            elif not name and bare and bare.endswith(":") and bare[:-1].lower() in FILTERS:
                self.bare_filters.append(bare[:-1].lower())
            else:
                self._add(found, typing and found.end() == len(text))
        self.text = " ".join(term.text for term in self.terms)
        self._drop_stop_words()

    def _drop_stop_words(self) -> None:
        telling = [term for term in self.terms if not _is_stop_word(term)]
        #: A question finds what answers any part of it. Keywords must all be in one session.
        self.is_question = len(self.terms) > 2 and (
            len(telling) < len(self.terms) or len(telling) > 4 or self.text.endswith("?")
        )
        #: It is worded as a question, and is not just a long description.
        self.asks = self.is_question and (
            self.text.endswith("?") or self.terms[0].text.lower() in _QUESTION_WORDS
        )
        worded = [term for term in telling if term.tokens or term.quoted]
        self.terms = (worded or telling or self.terms)[:_MOST_TERMS]

    def _add(self, found: re.Match[str], typing: bool) -> None:
        minus, name, quoted, bare = found.groups()
        is_quoted = quoted is not None and not name
        negated = bool(minus) and (is_quoted or (name or bare or "-")[0].isalnum())
        text = quoted if is_quoted else found[0][negated:]
        if text.strip():
            open_ended = typing and not found[0].endswith(('"', "”"))
            term = Term(text, tokens(text), is_quoted, open_ended or text.endswith("*"))
            (self.excluded if negated else self.terms).append(term)


def filters_in(words: Iterable[str]) -> list[Filter]:
    """Read the words of a list, which has no text to search. One that is no filter is a day."""
    filters = []
    for word in words:
        name, colon, value = word.partition(":")
        if not (colon and name.isalpha()):
            filters.append(Filter("on", word))
        elif value and _is_filter(name.lower(), value):
            filters.append(Filter(name.lower(), value))
        else:
            known = " ".join(f"{name}:" for name in FILTERS)
            remedy = (
                f"`is:` takes {', '.join(STATES)}."
                if name == "is"
                else f"Give a value to one of {known}"
            )
            raise UsageError(f"`{one_line(word, 40)}` is an unknown filter.", remedy)
    return filters


def _is_filter(name: str, value: str) -> bool:
    """`file:///x`, `session::new` and `is:open` are text. `is:pin` is on its way to a filter."""
    if name == "is":
        return bool(states_named(value))
    return name in FILTERS and not value.startswith(("//", ":"))


def _is_stop_word(term: Term) -> bool:
    return bool(term.tokens) and not term.quoted and STOP_WORDS.issuperset(term.tokens)
