"""Which sentences are meant to last. A doubtful one counts as a task, to keep the review short."""

from __future__ import annotations

import re
from typing import NamedTuple


class Lasting(NamedTuple):
    text: str
    kind: str
    #: In how many sessions it must have been said before it is proposed.
    sessions: int = 1


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source.replace("'", "['’]?"), re.IGNORECASE)


_OPENER = _pattern(
    r"(?:(?:no|nope|wrong|ok|okay|yes|yeah|also|and|but|so|oh|hey|btw|by the way|actually|again"
    r"|please|pls|thanks|good|great|important|one (?:more )?thing|bitte|por favor)\b[\s,:;!.—–-]+"
    r"(?<!no ))*"
)
#: Words that ask for something to be remembered. What follows is a statement or an instruction.
_REMEMBER = _pattern(
    r"(?:(?:remember|don't forget|do not forget)(?: this:| that\b|[:,]"
    r"| (?=i\b|we\b|to always|to never))"
    r"(?:to )?|note that\b|(?:keep|bear) in mind\b(?: that\b)?|for (?:future reference|the record)"
    r"|just so you know|fyi\b|heads up|(?:the|our) (?:rule|policy) is that"
    r"|recuerda que|merk dir(?:, dass)?|souviens-toi que|请?记住|覚えて(?:おいて)?)[\s,:：，、]*"
)
#: Words that make an instruction a standing one.
_HENCEFORTH = (
    r"from now on|going forward|moving forward|in (?:the )?future|next time|as a rule|in general"
    r"|i (?:already )?told you (?:before|already)|how many times[^:,]{0,30}[:,]"
    r"|ab jetzt|ab sofort|a partir de ahora|de ahora en adelante|désormais|dorénavant"
)
_STANDING = _pattern(rf"(?:{_HENCEFORTH})\b[\s,:]*(?:please )?")
_STANDING_LAST = _pattern(rf",? (?:{_HENCEFORTH})\W*$")
#: Markers in languages whose grammar the other patterns do not know.
_FOREIGN = _pattern(r"(?:bitte )?(?:ab |a partir|de ahora|dés|doré|recuerda|merk |souviens|[^ -~])")
_HERE = r"(?:in|for|across) (?:this|our) (?:repo|repository|project|codebase|team)"
_SCOPE = _pattern(rf"{_HERE}[\s,:]*")

#: Verbs that tell a coder how to work. Those that specify a feature (show, hide) are absent.
_VERBS = """
add amend annotate answer apply ask assume avoid back branch build bump call catch change check
choose cite clean close comment commit configure confirm create declare delete deploy do document
edit end ensure explain export follow force format generate give go guess handle hardcode hard-code
import include indent install introduce keep leave lint log make mark mention merge mock modify name
open pass pin place prefer prefix print pull push put raise read rebase regenerate rely remove
rename reply respond review rewrite run save say send sign skip sort squash start stick store
suggest swallow tag tell test throw touch treat type update upgrade use validate verify wait work
wrap write
"""
_VERB = rf"(?:{'|'.join(_VERBS.split())})\b"
_ORDER = rf"(?:(?:always|never|don't|do not|only|please)[, ]+)*(?:ever )?{_VERB}"
_IS_ORDER = _pattern(rf"{_ORDER}|no \w|i (?:want|prefer|like|expect)\b")
_MODAL = r"(?:must|should|shall|needs? to|ha(?:s|ve) to)"
_EVERYWHERE = rf"(?:everywhere|anywhere|\bever\b|\bunless\b|{_HERE}|\b(?:for|in) (?:all|every)\b)"
_CONTRAST = r"(?:instead of|rather than|, not\b|\bover\b|, no\b|\bnever\b)"
_ARTEFACTS = (
    r"(?:commit|pr|pull request|branch|test|function|method|class|module|file|migration|secret"
    r"|credential|password|comment|docstring|doc|import|dependenc|endpoint|error|log|type|code"
    r"|change|release|quer|variable|name|component|date|timestamp|feature)(?:s|es|y|ies)?\b"
)

_INSTRUCTIONS = _pattern(
    "|".join(
        (
            rf"(?:(?:you(?= {_MODAL} )|make sure to|be sure to|try to|i'd rather you"
            rf"|i want you to) "
            rf"(?:{_MODAL} )?)?"
            rf"(?:always|never|don't ever|do not ever)[, ]+(?:always |ever )?{_VERB}",
            rf"(?:(?:whenever|every time|each time|any ?time) you \w+"
            rf"|(?:before|after|for) (?:every|each)"
            rf" (?:commit|push|release|merge|deploy|change|pr))\b[^,]*, {_ORDER}",
            rf"(?:when|before|after|if) (?:you|\w+ing)\b[^,]*, (?:always|never) {_VERB}",
            rf"(?:don't|do not|avoid|use|only use|prefer)\b.*{_EVERYWHERE}",
            r"(?:stop|quit) (?:add|putt|writ|us|ask|say|apologi[sz]|creat|mak|leav|includ)ing"
            r" (?!the (?!word|phrase|term)|it\b)",
            r"i (?:always|never|generally|usually) (?:want|prefer|like|use)\b",
            r"(?:i (?:prefer|like|hate|dislike|don't like)|my preference is(?: to)?)"
            r" (?!the\b|it\b|that\b|how\b|what\b|your\b|to do\b|option\b|[ab]\b)\S+ \S",
            r"use (?!an? |the )[\w.@/-]+(?: instead of| rather than|, not) [\w.@/-]+\W*$",
            rf"(?:remember|don't forget|make sure) to {_VERB}.*"
            r" (?:before|after) (?:\w+ing|every|each)",
            rf"prefer (?!the\b)\S+.*{_CONTRAST}",
            rf"(?:(?:all|every|new|each) (?:\w+ )?{_ARTEFACTS} (?:{_MODAL}|needs?|requires?)"
            rf"|(?:\w+ )?{_ARTEFACTS}(?: \w+)? {_MODAL} (?:always|never)) (?!pass\b|have been)",
            r"(?:immer|nie|niemals) (?!noch|wieder|mehr|im Leben).*\w{3}en\W*$",
            r"ne jamais \w+[er]r?\b",
            r"(?:以后|今后|从现在开始|从现在起|一律|永远不要|总是要|今後は?|これからは|常に)(?!再说).{4}",
            r".*以后(?:都|一律)",
        )
    )
)
_CONVENTIONS = _pattern(
    "|".join(
        (
            rf"(?:we|our team) (?:always|never|only|don't|do not) (?:{_VERB}|allow|support)",
            r"(?:we|our team) (?:uses?|follows?|prefers?) (?!the\b|too\b|it\b|an? |them\b|\d)",
            rf"(?:we|our team) {_VERB}.*(?:{_CONTRAST}|\ball\b|\bevery\b|so don't)",
            rf"we(?:'re| are) using .*(?:{_CONTRAST}|{_EVERYWHERE})",
            r"(?:our|the) (?:\w+ )?(?:convention|policy|standard|style|practice) (?:here )?is\b",
        )
    )
)
#: What makes a convention of a sentence that opens with "in this project".
_HOW_IT_IS = _pattern(
    r"we \w+(?<!ed) |.* (?:always|never) "
    r"|(?:\S+ ){1,3}(?:lives?|go(?:es)?|belongs?) (?:in|under|next to|beside) "
)
#: A correction names both sides: "use the logger instead of print".
_CORRECTION = _pattern(
    rf"(?:use (?!an? |the (?:existing|other|first|second|old|new|same)\b)"
    rf"|the (?:default|main|primary|production|staging) \w+ is\b).*{_CONTRAST}"
)
_REBUKE = _pattern(r"(?:no|nope|wrong|actually|again)\b")

#: These tie a sentence to the moment, or to something that only its conversation can name.
_OF_THE_MOMENT = _pattern(
    r"\b(?:for now|right now|now\W*$|yet|today|tonight|tomorrow|yesterday|at the moment|currently"
    r"|this time|already|just (?:now|finished|did)|anymore|line \d+|in \w+ minutes|when you're done"
    r"|(?:this|these|those)\b(?! (?:repo|repository|project|codebase|team|machine))"
    r"|so (?:please )?(?:fix|update|change|add|remove) the\b"
    r"|above|below|(?:fix|do|make|change|add|update|remove) (?:it|that|them)\b"
    r"|failing|broken|crash(?:es|ed|ing)|wrong|bug\b(?! fix)|i (?:tried|changed|have to|asked))"
    r"|^(?:it|that|they|there)\b|[?？]|^\W"
)
_STATEMENT = _pattern(
    r"(?:i'm|(?:\S+ ){1,6}?(?:is|are|has|have|needs?|uses?|requires?|lives?|runs?|depends?|goes|go"
    r"|supports?|must|should|only|always|never|can't|cannot|\w{3,}s))\b.{3}"
)
_COMPLAINT = _pattern(
    r"\b(?:fail\w*|errors?|still|again|slow|not working|doesn't|isn't|won't|missing|red|down|done"
    r"|ready|fine|good|same|looks?|seems?|needs? to|i|if|when)\b|\b(?:is|are) (?:not|\w+ing)\b"
)
_SETUP = _pattern(
    r"(?:\S+ ){1,5}?(?:is|are|lives?|runs?|uses?|needs?|requires?|listens?)"
    r" \S"
)
_CONSTRAINT = _pattern(r"(?:use|don't|do not|avoid|prefer|only|no)\b \S+")
_MANNER = _pattern(rf"(?:make sure\b|keep \S+ \S|{_VERB}.* (?:with|using|via|before|after|in) \S)")


class _Sentence(NamedTuple):
    """A sentence, with the phrases that only introduce it taken off and noted."""

    whole: str
    rest: str
    #: The rest with an X for each quotation and piece of code, which the patterns must not see.
    plain: str
    #: It opens with "remember that" or the like.
    to_remember: bool
    #: It opens with "in this project" or the like.
    scoped: bool
    #: It has "from now on" or the like.
    standing: bool

    @property
    def is_order(self) -> bool:
        return bool(_IS_ORDER.match(self.plain))

    @property
    def may_be_order(self) -> bool:
        return self.is_order or bool(_FOREIGN.match(self.whole))


def lasting(sentence: str) -> Lasting | None:
    """The fact in a sentence, without the words that only introduce it."""
    parsed = _parse(sentence)
    if len(parsed.rest) < 6 or _OF_THE_MOMENT.search(parsed.plain):
        return None
    fact, kind = _as_fact(parsed.rest), _kind(parsed)
    return Lasting(fact, kind) if kind else _if_repeated(fact, parsed.plain)


def _parse(sentence: str) -> _Sentence:
    rest = _strip(_OPENER, sentence)[1]
    to_remember, rest = _strip(_REMEMBER, rest)
    scoped, rest = _strip(_SCOPE, rest)
    standing, rest = _strip(_STANDING, rest)
    ending = _STANDING_LAST.search(rest)
    if ending:
        standing, rest = True, rest[: ending.start()]
    plain = re.sub(r"`[^`]*`|\"[^\"]*\"|“[^”]*”", "X", rest)
    return _Sentence(sentence, rest, plain, to_remember, scoped, standing)


def _kind(sentence: _Sentence) -> str | None:
    """The kind of fact that it states, if saying it once is enough."""
    if _INSTRUCTIONS.match(sentence.plain) or (sentence.standing and sentence.may_be_order):
        return "preference"
    if _is_convention(sentence):
        return "fact"
    if _is_correction(sentence) or _is_to_remember(sentence):
        return "preference" if sentence.is_order else "fact"
    return "fact" if _is_standing_statement(sentence) else None


def _is_convention(sentence: _Sentence) -> bool:
    plain = sentence.plain
    return bool(_CONVENTIONS.match(plain) or (sentence.scoped and _HOW_IT_IS.match(plain)))


def _is_correction(sentence: _Sentence) -> bool:
    is_pointed = sentence.scoped or _REBUKE.match(sentence.whole)
    return bool(is_pointed and _CORRECTION.match(sentence.plain))


def _is_to_remember(sentence: _Sentence) -> bool:
    return sentence.to_remember and bool(sentence.may_be_order or _STATEMENT.match(sentence.plain))


def _is_standing_statement(sentence: _Sentence) -> bool:
    is_vague = re.search(r"(?i)\b(?:might|may|will|could|it)\b", sentence.plain)
    return bool(sentence.standing and _STATEMENT.match(sentence.plain) and not is_vague)


def _if_repeated(fact: str, plain: str) -> Lasting | None:
    """What a person has to say in session after session is worth keeping, unless it is a task."""
    if re.search(r"(?i)\b(?:it|that|one|here|new|approach|option|anything|worry)\b", plain):
        return None
    if _CONSTRAINT.match(plain):
        return Lasting(fact, "preference", 2)
    if _MANNER.match(plain):
        return Lasting(fact, "preference", 3)
    if _SETUP.match(plain) and not _COMPLAINT.search(plain) and not _IS_ORDER.match(plain):
        return Lasting(fact, "fact", 2)
    return None


def _strip(opening: re.Pattern[str], text: str) -> tuple[bool, str]:
    """Return whether the text has that opening, and the text without it."""
    match = opening.match(text)
    return (True, text[match.end() :]) if match else (False, text)


def _as_fact(said: str) -> str:
    said = said.rstrip(".!。！ ")
    is_name = not re.match(r"[a-z'’]+[ ,]", said) or re.match(r"(?:p?npm|uv|git|pip|yarn) ", said)
    return said if is_name else said[0].upper() + said[1:]
