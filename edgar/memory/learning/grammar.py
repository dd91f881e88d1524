"""The English that learning knows: verbs, and the words that tie a sentence to its moment."""

from __future__ import annotations

import re


def pattern(source: str) -> re.Pattern[str]:
    """Case is ignored, and an apostrophe may be curly or left out."""
    return re.compile(source.replace("'", "['’]?"), re.IGNORECASE)


#: Verbs that tell a coder how to work. Those that specify a feature (show, hide) are absent.
VERBS = """
add address amend annotate answer apply ask assume avoid back branch build bump call catch change
check choose cite clean close comment commit compile configure confirm consult copy cover create
declare delete deploy describe disable do document duplicate edit end ensure explain export fetch
fix follow force format generate give go guess handle hardcode hard-code ignore import include
indent install introduce keep leave link lint log look make mark mention merge mock modify move name
open organise organize overwrite pass pin place prefer prefix print publish pull push put raise read
rebase rebuild record refactor reference regenerate rely remove rename reply report respond restart
reuse revert review rewrite run save say search send separate sign skip sort split squash stage
start stash stick store suggest summarise summarize swallow switch sync tag tell test think throw
touch treat type update upgrade use validate verify wait work wrap write
""".split()
VERB = rf"(?:{'|'.join(VERBS)})\b(?![-/.'’]\w)"
NOT = r"(?:never|don't|do not)"
ORDER = rf"(?:(?:always|{NOT}|only|please|first)[, ]+)*(?:ever )?{VERB}"
IS_ORDER = pattern(ORDER)
MODAL = r"(?:must|should|shall|needs? to|ha(?:s|ve) to)"
CONTRAST = r"(?:instead of|rather than|but rather|, (?:and |but )?not\b|, no\b|, never\b)"
#: A plural with no article speaks of all such things: "amend commits".
BARE_PLURAL = (
    r"(?!(?:the|a|an|my|your|our|any|some|these|those|its?|they|we|you|this|that|their|other|both|\w+ing|to|in|on)\b)"
    r"(?:[a-z-]+ )?[a-z]{2,}[^\Wsu]s\b(?<!sis)(?<!this)"
)

OPENER = pattern(
    r"(?:(?:no(?= *[,.!:;—–-])|nope|nah|wrong|ok|okay|yes|yeah|yep|sure|also|and|but|so|oh|hey|hmm+"
    r"|btw|by the way|actually|again|then|now(?! on)|just(?! so)|please|pls|thanks|good|great"
    r"|important|one (?:more )?thing|go ahead and"
    r"|dude|bro|omf?g|ffs|wtf|ugh|alright|well|wait(?=,)|bitte|por favor)\b[\s,:;!.—–-]+)*"
)

#: These tie a sentence to the moment, or to something that only its conversation can name.
OF_THE_MOMENT = pattern(
    r"\b(?:for now|right now|now\W*$|yet|today|tonight|tomorrow|yesterday|at the moment|currently"
    r"|this time|(?:so|thus) far|already"
    r"|just (?:now|finished|did)|anymore|line \d+|in \w+ minutes|when you're done"
    r"|(?:this|these|those)\b(?! (?:repo|repository|project|codebase|team|machine))"
    r"|(?:in|to|use|with|from|of|for|on) that\b"
    r"|so (?:please )?(?:fix|update|change|add|remove) the\b"
    r"|above|below|(?:fix|do|make|change|add|update|remove) (?:it|that|them)\b"
    r"|(?:is|are|still|keeps?) (?:failing|broken|wrong)|crash(?:es|ed|ing)|the bug\b"
    r"|i (?:tried|changed|have to|asked))"
    r"|(?<![\w.~])/(?:tmp|var|home|users|private)/"
    r"|^(?:it|that|they|there)\b|[?？]|^\W"
)

EXPLETIVE = pattern(r"\b(?:f[u*]ck\w*ng|f[u*]ckin|freaking|bloody|(?:god)?damn(?:ed)?) ")

_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|\([^()]*\)")


def masked(text: str) -> str:
    """The text with Xs over quotations, code and asides, which the patterns must not see."""
    return _QUOTED.sub(lambda quoted: "X" * len(quoted[0]), text)


def without(opening: re.Pattern[str], text: str) -> tuple[bool, str]:
    """Return whether the text has that opening, and the text without it."""
    match = opening.match(text)
    return (True, text[match.end() :]) if match else (False, text)
