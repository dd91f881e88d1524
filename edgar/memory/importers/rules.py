"""Which blocks under one heading belong together, as a rule with its steps and commands."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edgar.memory.importers.blocks import Block, ends_in_colon, written
from edgar.memory.importers.headings import is_neutral
from edgar.memory.importers.splitting import sentences

#: A list with a lead-in stays whole up to this size. A longer one is a list of separate rules.
_LONGEST_WHOLE_LIST = 800
_LONGEST_LEAD_IN = 200
_LONGEST_LABEL = 60
_POINTS_AHEAD = r"(?i)\b(?:the following|as follows|below|these)\b"
#: The start of a text that cannot be understood without the one before it.
_POINTS_BACK = (
    r"(?i)[\W_]*(?:(?:this|that)(?! (?:project|repo|codebase|file|document|guide|app|package)\b"
    r"|(?: is (?:an?|the)\b))|these|those|it|its|they|their|such|both|then|also|but|however|so"
    r"|otherwise|instead|therefore|afterwards|after that|for example|e\.g|if (?:so|not)"
    r"|the (?:script|command|same|former|latter)|(?:all|each|none|any) of (?:these|them))\b"
    r"|[\W_]*(?:note|examples?|why|reason|rationale|exceptions?|fix|how to apply)[*_]*:"
    r"|[^.`]{0,40}\b(?:this|these|that|them)(?: (?:when|if|for|to|only|unless)\b|[.,])"
    r"|.{0,200}\b(?:the|see|mentioned|described|shown) above\b"
)
#: An entry in a catalogue of files, variables or commands starts with the name.
_ENTRY = r"(?:`[^`]+`|\*\*`?(?=[\w-]*+[./]|[^\W_]*+_)[\w./ -]++`?:?\*\*)(?:$|,|:| ?[-–—→(：]| `)"


class Rule(NamedTuple):
    blocks: Sequence[Block]
    #: The lead-in of a list that this rule is one item of.
    lead_in: str = ""


def rules_in(blocks: Sequence[Block], heading: str) -> Iterator[Rule]:
    for passage in _passages(blocks):
        yield from _rules_of(passage, heading)


def split_off_lead_in(block: Block, longest: int = _LONGEST_LEAD_IN) -> tuple[list[Block], str]:
    """Return what can stand alone of a long paragraph, and the end that introduces what follows."""
    *before, last = sentences(block.text)
    if len(block.text) <= longest or not before:
        return [], as_label(block.text)
    return [block._replace(text="".join(before).strip())], as_label(last)


def as_label(text: str) -> str:
    return text.replace("**", "").strip(":： ").removesuffix(".")


def _passages(blocks: Sequence[Block]) -> list[list[Block]]:
    passages: list[list[Block]] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if passages and _continues(passages[-1], block, following):
            passages[-1].append(block)
        else:
            passages.append([block])
    return passages


def _continues(passage: list[Block], block: Block, following: Block | None) -> bool:
    before = passage[-1]
    if before.kind == "text" and _leads_into(before, block):
        return True
    if block.kind == "code":
        return before.kind != "bullets" or len(before.children) == 1 or len(passage) > 1
    if block.kind != "text":
        # Code that is not indented under its step breaks a numbered list in two.
        return block.kind == "steps" and block.children[0].text != "1."
    if re.match(_POINTS_BACK, block.text):
        return True
    is_remark = before.kind in ("code", "steps", "table")
    return is_remark and not (following and _leads_into(block, following))


def _leads_into(paragraph: Block, following: Block) -> bool:
    text = paragraph.text
    if following.kind == "code" or ends_in_colon(text) or re.fullmatch(r"\*\*[^*.]+\*\*", text):
        return True
    if not following.is_list:
        return False
    is_label = len(text) <= _LONGEST_LABEL and not text.endswith((".", "!", "。"))
    touches = following.first == paragraph.last + 1
    points_ahead = re.search(_POINTS_AHEAD, sentences(text)[-1])
    return is_label or touches or following.kind != "bullets" or bool(points_ahead)


def _rules_of(passage: list[Block], heading: str) -> Iterator[Rule]:
    """A passage is one rule, unless it is built around a list of separate ones."""
    lists = [number for number, block in enumerate(passage) if block.is_list]
    if len(lists) != 1:
        yield Rule(passage)
        return
    before, listed, after = passage[: lists[0]], passage[lists[0]], passage[lists[0] + 1 :]
    if len(before) == 1 and is_neutral(before[0].text):
        before, heading = [], before[0].text
    if _stays_whole(before, listed, after, heading):
        yield Rule(passage)
        return
    lead_in = ""
    if before:
        rest, lead_in = split_off_lead_in(before[-1])
        yield from [Rule([*before[:-1], *rest])] if before[:-1] or rest else []
    groups = _item_groups(listed.children)
    for group in groups:
        blocks = [block for item in group for block in item.children]
        yield Rule(blocks + after if group is groups[-1] else blocks, lead_in)


def _stays_whole(before: list[Block], listed: Block, after: list[Block], heading: str) -> bool:
    items = listed.children
    if before and not _can_be_repeated(before[-1]):
        return True
    if listed.kind == "steps":
        # Under a heading such as "Rules", numbers only count the items.
        return bool(before or after) or not (heading and is_neutral(heading))
    if len(items) == 1:
        return False
    is_short = len(written([listed])) <= _LONGEST_WHOLE_LIST
    if before or after or listed.kind == "table":
        return is_short or _is_catalogue(items)
    return _is_catalogue(items)


def _can_be_repeated(lead_in: Block) -> bool:
    """Whether it is short and clear enough to stand before each item of its list."""
    if lead_in.kind != "text":
        return False
    rest, repeated = split_off_lead_in(lead_in)
    return len(repeated) <= _LONGEST_LEAD_IN and not (rest and re.match(_POINTS_BACK, repeated))


def _is_catalogue(items: Sequence[Block]) -> bool:
    entries = sum(bool(re.match(_ENTRY, item.children[0].text)) for item in items)
    return entries * 3 >= len(items) * 2


def _item_groups(items: Sequence[Block]) -> list[list[Block]]:
    """An item goes with the one before it, if that introduces it or it points back to that."""
    groups: list[list[Block]] = []
    for item in items:
        is_introduced = groups and ends_in_colon(groups[-1][-1].children[-1].text)
        if groups and (is_introduced or re.match(_POINTS_BACK, item.children[0].text)):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups
