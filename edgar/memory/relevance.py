"""The few facts that bear on a prompt. A hook asks at every prompt, so this imports little.

Recall ranks whatever matches. Here the usual answer is none: a fact counts only if the words that
it shares with the prompt are rare, and make up much of the prompt or much of the fact.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from itertools import groupby

from edgar.base.words import CJK, STOP_WORDS
from edgar.memory.brief import Note, notes
from edgar.memory.view import Selection, id_list

_MOST_CHARACTERS = 4_000
_MOST_WORDS = 40
#: A small memory says little about which words are rare, so it counts as this much larger.
_UNSEEN_FACTS = 30
#: For each word of a fact that is no stop word.
_BYTES_PER_WORD = 10
#: How much a fact's length counts against it.
_LENGTH_POWER = 0.25
#: How fast one shared word loses its worth as the memory grows.
_CHANCE_POWER = 0.4
#: A score is the share of the prompt's words that a fact has, by rarity, less for a long fact.
_LEAST_SCORE = 0.125
#: A long fact is not about every word that it has somewhere.
_LEAST_OF_FACT = 0.025
#: A prompt of any length gets a fact if it has this many of its words, and this share of them.
_SEVERAL_WORDS = 1.8
_MOST_OF_FACT = 0.5
#: A fact that is much weaker than the best is left out.
_SHARE_OF_BEST = 0.75

#: Where each range of `CJK` starts, and where it has ended.
_UNSPACED_EDGES = sorted([*map(ord, CJK[::3]), *(ord(last) + 1 for last in CJK[2::3])])
_SEPARATORS = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\0“”‘’«»„…—–¿¡،؟।、。，．？！：；（）「」『』・"
#: How people talk to an agent about anything at all.
_SMALL_TALK = """
again ahead alright another any anything aren back bit cannot continue cool couldn didn doesn doing
don done else even fine first get go going good got great hello help here hey hi hmm instead isn
know let lets like look looks make maybe much need needs next nice no not now off oh ok okay one
only out over please proceed really right same say see seems something sorry sounds still sure take
tell thank thanks thing things think try up want wasn way well won yeah yep yes yet
"""
#: What any request may ask for. These add to other shared words, but say little alone.
_COMMON_WORDS = frozenset(
    "add change changes check code create file files find fix keep new once remove run show start "
    "stop update use used using work working write".split()
)
#: The commonest words of German, French, Spanish, Portuguese, Italian, Dutch and Russian.
_OTHER_STOP_WORDS = """
auf aus bitte das dem den der des die ein eine einen es für ich im ist mit nicht sind und von
werden wie wir wird zu au avec ce dans de du en est et il je la le les ne nous pas pour que qui
sont sur un une como con del el las los para por se son su una não na ao da em uma che di gli
non per sono een het niet van voor zijn если или как когда надо нужно пожалуйста только чтобы это
"""
_IGNORED = STOP_WORDS.union(_SMALL_TALK.split(), _OTHER_STOP_WORDS.split())


def notes_bearing_on(view: Selection, prompt: str, most: int) -> list[Note]:
    """Best first. Facts that the session has count too, so that weaker ones do not move up."""
    words = _words(prompt)
    total = view.value("SELECT count(*) FROM facts WHERE status = 'active'") if words else 0
    if not total:
        return []
    size = total + _UNSEEN_FACTS
    shared: dict[int, list[float]] = {}
    sought = words[: _MOST_WORDS // 2] + words[_MOST_WORDS // 2 :][-_MOST_WORDS // 2 :]
    for word, ids in _holders(view, sought).items():
        weight = _substance(word) * math.log(size / max(len(ids), 1)) / math.log(size)
        for id in ids:
            shared.setdefault(id, []).append(weight)
    # The larger the memory, the likelier some fact shares one word by chance.
    chance = 1 - (_UNSEEN_FACTS / size) ** _CHANCE_POWER
    scores = {id: sum(weights) - chance * max(weights) for id, weights in shared.items()}
    best = _best(view, scores, max(sum(map(_substance, words)), 1))[:most]
    found = {note.id: note for note in notes(view, "facts NOT INDEXED", f"id IN ({id_list(best)})")}
    return [found[id] for id in best]


def _best(view: Selection, shared: dict[int, float], prompt_size: float) -> list[int]:
    """`shared` has the weight of the words that each fact shares with the prompt."""
    least_weight = min(_LEAST_SCORE * prompt_size, _SEVERAL_WORDS)
    candidates = [id for id, weight in shared.items() if weight >= least_weight]
    rows = view.db.execute(
        "SELECT id, length(CAST(text AS BLOB)) FROM facts NOT INDEXED "
        f"WHERE id IN ({id_list(candidates)}) AND status = 'active' AND {view.in_view} "
        "AND kind NOT IN ('identity', 'summary') ORDER BY position"
    )
    scores = {}
    for id, length in rows:
        fact_size = max(length / _BYTES_PER_WORD, 1)
        score = shared[id] / prompt_size / fact_size**_LENGTH_POWER
        share_of_fact = shared[id] / fact_size
        has_the_prompt = score >= _LEAST_SCORE and share_of_fact >= _LEAST_OF_FACT
        is_in_prompt = shared[id] >= _SEVERAL_WORDS and share_of_fact >= _MOST_OF_FACT
        if has_the_prompt or is_in_prompt:
            scores[id] = score
    least = _SHARE_OF_BEST * max(scores.values(), default=0)
    return sorted((id for id in scores if scores[id] >= least), key=lambda id: -scores[id])


def _holders(view: Selection, words: list[str]) -> dict[str, list[int]]:
    """The facts that hold each word. The index gives those of other projects too."""
    holders = {}
    for word in words:
        if _is_unspaced(word[0]):  # The indexes know no word this short in these scripts.
            ids = view.value(
                "SELECT group_concat(id) FROM facts "
                f"WHERE status = 'active' AND {view.in_view} AND instr(text, ?)",
                word,
            )
        else:
            query = "SELECT group_concat(rowid) FROM stems WHERE stems MATCH ?"
            ids = view.value(query, _phrase(word))
        holders[word] = list(map(int, ids.split(","))) if ids else []
    return holders


def _phrase(word: str) -> str:
    """The index stems only English, so in other scripts a word's ending is left open."""
    if word.isascii() or len(word) < 4:
        return f'"{word}"'
    return f'"{word[: max(4, len(word) - 2)]}"*'


def _substance(word: str) -> float:
    """In any language, the shortest words say least. A pair of characters is part of a word."""
    if any(word.removesuffix(ending) in _COMMON_WORDS for ending in ("", "s", "ed", "ing")):
        return 0.4
    if word.isascii() or _is_unspaced(word[0]):
        return 1 if len(word) > 3 else 0.7
    return 1 if len(word) > 3 else 0.3


def _words(prompt: str) -> list[str]:
    """Of a long prompt, its start and its end: what lies between is mostly pasted."""
    if len(prompt) > _MOST_CHARACTERS:
        prompt = f"{prompt[: _MOST_CHARACTERS // 2]} {prompt[-_MOST_CHARACTERS // 2 :]}"
    text = prompt.lower().encode(errors="replace").decode()
    for separator in _SEPARATORS:
        text = text.replace(separator, " ")
    pieces = []
    for chunk in dict.fromkeys(text.split()):
        pieces += [chunk] if chunk.isascii() else _pieces(chunk)
    words = [word for word in dict.fromkeys(pieces) if len(word) > 1 and word not in _IGNORED]
    return [word for word in words if not word.isdecimal()]


def _pieces(chunk: str) -> list[str]:
    """No spaces mark the words of some scripts, so those go by pairs of characters."""
    pieces = []
    for unspaced, characters in groupby(chunk, _is_unspaced):
        run = "".join(characters)
        if unspaced:
            pairs = (run[n : n + 2] for n in range(len(run) - 1))
            pieces += [pair for pair in pairs if not any(map(_is_hiragana, pair))]
        else:
            pieces.append(run)
    return pieces


def _is_unspaced(character: str) -> bool:
    """`CJK` as a regular expression would take longer to compile than the whole search."""
    return bisect_right(_UNSPACED_EDGES, ord(character)) % 2 == 1


def _is_hiragana(character: str) -> bool:
    """Japanese writes its grammar in these."""
    return "\u3040" <= character <= "\u309f"
