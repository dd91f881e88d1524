"""How languages say "not", so that a rule and its opposite come out with the same words."""

import re
import unicodedata

#: English is not here: its verbs keep their stem, so its negations are plain filler.
_WORDS = """
nicht nie niemals kein keine keinen keiner niet geen nooit inte ej aldrig ikke aldri ingen ekki
ne pas jamais aucun aucune nunca jamás não non mai nu niciodată
nigdy nikdy nikada nikoli nelze nesmí не нет нельзя никогда ні ніколи
ei emme eivät älä älkää koskaan ära nem soha tilos δεν μην μη ποτέ değil değildir asla yok
tidak jangan bukan dilarang không đừng chưa cấm huwag
لا لن لم ليس ممنوع לא אל אין אסור نباید نیست هرگز नहीं मत न
안 못 마 마라 마세요 마십시오 말라 말자 말고 말아야 말아라 말 절대 절대로
"""
_NEGATIONS = frozenset(_WORDS.split())
#: These Korean words take many endings.
_KOREAN_STARTS = (
    "않",
    "없",
    "못하",
    "못한",
    "못합",
    "아니",
    "아닙",
    "아님",
    "금지",
    "안된",
    "안돼",
)

_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "des", "ne", "nie", "не", "ن")
#: Turkish puts the negation between a verb's stem and its ending.
_TURKISH = re.compile(r"(\w{2,}?)m(?:[ae](?:z\w*|y[ıi][nz]\w*|m[ae]l[ıi]\w*)|[ıiuü]yor\w*)")


def is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.startswith(_KOREAN_STARTS)


def is_negated(text: str) -> bool:
    # The text is split at spaces, since the "non" of "non-empty" negates no verb.
    return any(is_negation(word.strip(".,:;!*")) for word in text.casefold().split())


def is_negated_form(word: str, plain: str) -> bool:
    """Whether `word` is `plain` with a negation built in, as "unsafe" is "safe"."""
    shortest = 4 if plain.isascii() else 2
    if len(plain) >= shortest and word.endswith(plain) and word[: -len(plain)] in _PREFIXES:
        return True
    turkish = _TURKISH.fullmatch(word)
    if turkish:
        return plain.startswith(turkish[1])
    return len(plain) >= 3 and word in (plain + "ma", plain + "me")


def are_forms_of_one_word(a: str, b: str) -> bool:
    """A negation changes a verb's ending in many languages, so only their starts are compared."""
    if "\u0590" <= a[0] <= "\u06ff" and len(a) >= 3 and {a, a[1:]} & {b, b[1:]}:
        return True  # Hebrew and Arabic change its first letter.
    is_korean = "\uac00" <= a[0] <= "\ud7af"
    # Korean changes a letter inside a syllable, so the syllables are taken apart.
    a, b = unicodedata.normalize("NFD", a), unicodedata.normalize("NFD", b)
    same = next(n for n in range(len(a), -1, -1) if b.startswith(a[:n]))
    return same >= (2 if is_korean else 3) and 3 * same >= min(len(a), len(b))
