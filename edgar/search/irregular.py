"""English words whose forms no stemmer joins. Forms that are other words too are left out."""

from __future__ import annotations

_GROUPS = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought,
catch caught, child children, choose chose chosen, come came, draw drew drawn, drive drove driven,
eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown, forget forgot forgotten,
freeze froze frozen, get got gotten, give gave given, go goes going went gone, grow grew grown,
hang hung, hear heard, hide hid hidden, hold held, index indices, keep kept, know knew known,
lose lost, make made, mean meant, meet met, override overrode overridden, pay paid,
rebuild rebuilt, rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send sent,
show shown, sleep slept, speak spoke spoken, spend spent, stick stuck, take took taken,
teach taught, tell told, think thought, throw threw thrown, understand understood, win won,
write wrote written
"""
_FORMS = {word: group.split() for group in _GROUPS.split(",") for word in group.split()}


def irregular_forms(word: str) -> list[str]:
    return _FORMS.get(word, [word])
