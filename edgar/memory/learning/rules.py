"""Which sentences say that they are meant to last. A doubtful one counts as a task."""

from __future__ import annotations

import re
from typing import NamedTuple

from edgar.memory.learning.clauses import as_fact, clauses, trimmed
from edgar.memory.learning.grammar import (
    BARE_PLURAL,
    CONTRAST,
    MODAL,
    NOT,
    OF_THE_MOMENT,
    OPENER,
    ORDER,
    VERB,
    masked,
    pattern,
    without,
)

SHORTEST_RULE = 6
LONGEST_RULE = 150


class Lasting(NamedTuple):
    text: str
    kind: str


#: Words that ask for something to be remembered. What follows is a statement or an instruction.
_REMEMBER = pattern(
    r"(?:(?:remember|don't forget|do not forget)(?: this:| that\b|[:,]"
    r"| (?=i\b|we\b|to always|to never))"
    r"(?:to )?|note that\b|(?:keep|bear) in mind\b(?: that\b)?|for (?:future reference|the record)"
    r"|just so you know|fyi\b|heads up|(?:the|our) (?:rule|policy) is that"
    r"|recuerda que|merk dir(?:, dass)?|souviens-toi que|请?记住|覚えて(?:おいて)?)[\s,:：，、]*"
)
#: Words that make an instruction a standing one.
_HENCEFORTH = (
    r"from now on|going forward|moving forward|in (?:the )?future|next time|as a rule|in general"
    r"|i (?:already )?told you (?:before|already)|i keep telling you|how many times[^:,]{0,30}[:,]"
    r"|ab jetzt|ab sofort|a partir de ahora|de ahora en adelante|désormais|dorénavant"
)
_STANDING = pattern(rf"(?:{_HENCEFORTH})(?!\w)[\s,:]*(?:please )?")
_STANDING_LAST = pattern(rf",? (?:{_HENCEFORTH})\W*$")
#: Markers in languages whose grammar the other patterns do not know.
_FOREIGN = pattern(r"(?:bitte )?(?:ab |a partir|de ahora|dés|doré|recuerda|merk |souviens|[^ -~])")
_HERE = r"(?:in|for|across) (?:this|our) (?:repo|repository|project|codebase|team)"
_SCOPE = pattern(rf"{_HERE}[\s,:]*")

_IS_ORDER = pattern(rf"{ORDER}|no \w|i (?:want|prefer|like|expect)\b")
_EVERYWHERE = rf"(?:everywhere|anywhere|\bever\b|\bunless\b|{_HERE}|\b(?:for|in) (?:all|every)\b)"
_PREFERRED = rf"(?:{CONTRAST}|\bover\b|\bnever\b)"
_ARTEFACTS = (
    r"(?:commit|pr|pull request|branch|test|function|method|class|module|file|migration|secret"
    r"|credential|password|comment|docstring|doc|import|dependenc|endpoint|error|log|type|code"
    r"|change|release|quer|variable|name|component|date|timestamp|feature)(?:s|es|y|ies)?\b"
)

_INSTRUCTIONS = pattern(
    "|".join(
        (
            rf"(?:(?:you(?= {MODAL} )|make sure (?:to|you)|be sure to|try to|i'd rather you"
            rf"|i want you to) "
            rf"(?:{MODAL} )?)?"
            rf"(?:always|never|don't ever|do not ever)[, ]+(?:always |ever,? )*(?:{VERB}|X+ )",
            rf"(?:(?:whenever|every time|each time|any ?time) you \w+"
            rf"|(?:before|after|for) (?:every|each)"
            rf" (?:commit|push|release|merge|deploy|change|pr))\b[^,]*, {ORDER}",
            rf"(?:when|before|after|if) (?:you|\w+ing)\b[^,]*, (?:always|never) {VERB}",
            rf"(?:when|before|after) \w+ing\b[^,]* (?:always|never) {VERB}",
            rf"(?:never {VERB}|(?:don't|do not) (?!see|have|know|get|need)\w+) {BARE_PLURAL}"
            r"(?:$| unless| without)",
            rf"use {BARE_PLURAL}.*{CONTRAST} {BARE_PLURAL}$",
            rf"i(?: would|'d)? only want {BARE_PLURAL}",
            r"we (?:don't|do not|never) want to use (?!it\b|that\b|them\b)\S",
            r"(?:use|prefer|avoid|we should) .* (?:where|when)ever (?:possible|(?:we|you) can)$",
            rf"(?:we|(?!users|customers){BARE_PLURAL}) (?:must|should)"
            rf" (?:always|never) (?!have\b)\w{{3}}",
            rf"(?:\S+ ){{1,4}}must (?!have\b).*{CONTRAST}",
            rf"(?:make|be) sure to {VERB} {BARE_PLURAL} (?!pass)",
            rf"(?:use|run (?:with|using)) (?!an? |the )[\w.@/-]+,? ?{CONTRAST} [\w.@/-]+$",
            rf"(?:don't|do not|avoid|use|only use|prefer)\b.*{_EVERYWHERE}",
            rf"{NOT} use (?!it\b|that\b|them\b)[\w.@/-]+(?: [a-z]+s)?$",
            rf"use (?!an? |the |it\b|that\b)(?:\S+ ){{1,3}}for {BARE_PLURAL}$",
            rf"(?:you(?:'re| are) not allowed to|you must(?: not|n't)) {VERB}",
            rf"i (?:don't|do not) want (?:you to {VERB} )?{BARE_PLURAL}",
            rf"only {VERB}.*, never \S",
            r"(?:stop|quit) (?:add|putt|writ|us|ask|say|apologi[sz]|creat|mak|leav|includ)ing"
            r" (?!the (?!word|phrase|term)|it\b)",
            r"i (?:always|never|generally|usually) (?:want|prefer|like|use)\b",
            r"(?:i (?:prefer|like|hate|dislike|don't like)|my preference is(?: to)?)"
            r" (?!the\b|it\b|that\b|how\b|what\b|your\b|to do\b|option\b|[ab]\b)\S+ \S",
            rf"(?:remember|don't forget|make sure) to {VERB}.*"
            r" (?:before|after) (?:\w+ing|every|each)",
            rf"prefer (?!the\b)\S+.*{_PREFERRED}",
            rf"(?:(?:all|every|new|each) (?:\w+ )?{_ARTEFACTS} (?:{MODAL}|needs?|requires?)"
            rf"|(?:\w+ )?{_ARTEFACTS}(?: \w+)? {MODAL} (?:always|never)) (?!pass\b|have been)",
            r"(?:immer|nie|niemals) (?!noch|wieder|mehr|im Leben).*\w{3}en\W*$",
            r"ne jamais \w+[er]r?\b",
            r"(?:以后|今后|从现在开始|从现在起|一律|永远不要|总是要|今後は?|これからは|常に)(?!再说).{4}",
            r".*以后(?:都|一律)",
        )
    )
)
_CONVENTIONS = pattern(
    "|".join(
        (
            rf"(?:we|our team) (?:always|never|only|don't|do not)"
            rf" (?!end up)(?:{VERB}|allow|support)",
            r"(?:we|our team) (?:uses?|follows?|prefers?) (?!the\b|too\b|it\b|an? |them\b|\d)",
            rf"(?:we|our team) (?!end up){VERB}.*(?:{_PREFERRED}|\ball\b|\bevery\b|so don't)",
            rf"we(?:'re| are) using .*(?:{_PREFERRED}|{_EVERYWHERE})",
            r"(?:our|the) (?:\w+ )?(?:convention|policy|standard|style|practice) (?:here )?is\b",
        )
    )
)
#: What makes a convention of a sentence that opens with "in this project".
_HOW_IT_IS = pattern(
    r"we (?!want|need|have|should|can)\w+(?<!ed) |.* (?:always|never) "
    r"|(?:\S+ ){1,3}(?:lives?|go(?:es)?|belongs?) (?:in|under|next to|beside) "
)
#: A correction names both sides: "use the logger instead of print".
_CORRECTION = pattern(
    rf"(?:use (?!an? |the (?:existing|other|first|second|old|new|same)\b)"
    rf"|the (?:default|main|primary|production|staging) \w+ is\b).*{_PREFERRED}"
)
#: "No emojis" is a ban, but "no errors" is how a run went.
_BAN = pattern(
    r"no (?!.*(?:error|failure|warning|issue|problem|worrie|change|result|difference|thank)s)"
    rf"(?:more )?{BARE_PLURAL}$"
)
_REBUKE = pattern(r"(?:no|nope|wrong|actually|again)\b")

_STATEMENT = pattern(
    r"(?:i'm|(?:\S+ ){1,6}?(?:is|are|has|have|needs?|uses?|requires?|lives?|runs?|depends?|goes|go"
    r"|supports?|must|should|only|always|never|can't|cannot|\w{3,}s))\b.{3}"
)
#: Words that dictate a rule for the agent's own instructions. The rule follows them.
_DICTATION = pattern(
    r"\b(?:rules?|guidelines?|instructions|memory|(?:claude|agents|gemini)\.md)\b[^,.?]{0,30}?"
    r" (?:(?:says?|saying|states?|stating|specif(?:y|ies|ying)) (?:that|to)"
    r"|(?:make sure|ensure|so)(?: that)? you) "
    r"|^(?:add|put|write|note|record) (?:to|in) (?:your )?(?:memory|(?:claude|agents|gemini)\.md)"
    r"(?: that|:) |^(?:mention|document|record|specify) that (?=.*\b(?:always|never)\b)"
)
_WISH = pattern(rf"(?:(?:we|i) (?:want|like)(?: you)? to|let's|make sure (?:to|you)) (?={ORDER})")
_REMINDER = pattern(r"(?:make|be) sure (?:to|you) ")
#: The clauses of such a sentence tell what happens, or what the program is to do.
_IS_REPORT = pattern(r"^(?:it|that|this|they|there|the|if|when|for (?:this|now))\b|, so \w+ the ")
_ALWAYS_LAST = pattern(r", always\W*$")
_CONDITIONAL_ORDER = pattern(rf"(?:if|when(?:ever)?|before|after)\b[^,]*, {ORDER}")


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
        return bool(_IS_ORDER.match(self.plain) or _CONDITIONAL_ORDER.match(self.plain))

    @property
    def may_be_order(self) -> bool:
        return self.is_order or bool(_FOREIGN.match(self.whole))


def stated(request: str) -> list[Lasting]:
    """What it says is to last, without the words that only introduce that."""
    whole = _lasting(request) or _dictated(request)
    if whole:
        return [whole]
    parts = clauses(request)
    if len(parts) == 1 or request.endswith("?") or _IS_REPORT.search(request):
        return []
    return list(filter(None, map(_lasting, parts)))


def _lasting(sentence: str) -> Lasting | None:
    parsed = _parse(sentence)
    kind = _kind(parsed) if _stands_alone(parsed.plain) and "?" not in sentence[-1:] else None
    if not kind:
        return None
    return Lasting(as_fact(without(_REMINDER, parsed.rest)[1]), kind)


def _dictated(request: str) -> Lasting | None:
    request = without(OPENER, request)[1]
    dictation = _DICTATION.search(masked(request))
    if not dictation:
        return None
    rule = trimmed(request[dictation.end() :].rstrip("?"))
    plain = masked(rule)
    is_rule = _IS_ORDER.match(plain) or re.search(r"(?i)\b(?:always|never|must)\b", plain)
    return Lasting(as_fact(rule), "preference") if is_rule and _stands_alone(plain) else None


def _stands_alone(plain: str) -> bool:
    # In "never ask if that is obvious", the pronoun points into the sentence itself.
    main = re.split(r"(?i)(?<=\w{2} )(?:if|unless|that (?:is|are)) ", plain)[0]
    return SHORTEST_RULE <= len(plain) <= LONGEST_RULE and not OF_THE_MOMENT.search(main)


def _parse(sentence: str) -> _Sentence:
    rest = without(OPENER, sentence)[1]
    to_remember, rest = without(_REMEMBER, rest)
    scoped, rest = without(_SCOPE, rest)
    standing, rest = without(_STANDING, rest)
    if standing:
        rest = re.sub(r"(?i)^to ", "", re.sub(r"(?i)^not to ", "don't ", rest))
    ending = _STANDING_LAST.search(rest)
    if ending:
        standing, rest = True, rest[: ending.start()]
    if standing or to_remember:
        rest = without(_WISH, rest)[1]
    always = _ALWAYS_LAST.search(rest)
    if always:
        rest = f"always {rest[:1].lower()}{rest[1 : always.start()]}"
    rest = trimmed(rest)
    return _Sentence(sentence, rest, masked(rest), to_remember, scoped, standing)


def _kind(sentence: _Sentence) -> str | None:
    """The kind of fact that it states, if saying it once is enough."""
    if _INSTRUCTIONS.match(sentence.plain) or (sentence.standing and sentence.may_be_order):
        return "preference"
    if _is_exclaimed_ban(sentence):
        return "preference"
    if _is_convention(sentence):
        return "fact"
    if _is_correction(sentence) or _is_to_remember(sentence):
        return "preference" if sentence.is_order else "fact"
    return "fact" if _is_standing_statement(sentence) else None


def _is_exclaimed_ban(sentence: _Sentence) -> bool:
    is_meant = sentence.whole.endswith("!") or "please" in sentence.whole.lower()
    return is_meant and bool(_BAN.match(sentence.plain))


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
