"""Judging a value without quotes, which may as well be code or prose."""

from typing import NamedTuple

from edgar.redact import names, values
from edgar.redact.spans import compiled

#: A call, an index, an attribute or an operator.
_CODE = (
    r"[-!*&(\[{@]*+[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+)*+"
    r"(?:!?[(\[<]|[!?]?[)\]},;:]*$)"
)
_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{"}
#: Names such as `key2` and `uint64`.
_NUMBERED_NAME = r"(?i)(?:pass|pw|key|token|secret)[a-z]*\d$|[a-z]\w*(?:32|64|256)$"
#: Identifiers, constants, C types, and words that describe a password.
_NO_PASSWORD = r"[a-z\d][A-Z]|^[A-Z]+$|_t$|(?:ed|ing|ly|able|ion)$"
_END_OF_ARGUMENT = r"""[ ]-|[ ]?(?:$|\n|\\n|["'`])"""
_END_OF_SETTING = r"""\r?\n|\\n|$|["'`]|[ ]+#|[ ]\w+="""


class Assignment(NamedTuple):
    """What leads up to a value. In `export TOKEN=…` that is "export ", "TOKEN" and "="."""

    before: str
    name: str
    separator: str

    @property
    def is_flag(self) -> bool:
        return self.name.startswith("-")


def without_punctuation(value: str) -> str:
    """Leave out what closes the sentence or the brackets around the value."""
    value = value.rstrip(".,;:\\")
    while value[-1:] in _OPENING_BRACKETS and _OPENING_BRACKETS[value[-1]] not in value:
        value = value[:-1].rstrip(".,;:")
    return value


def is_literal(assignment: Assignment, value: str, after: str, spaced: bool) -> bool:
    """Whether the value is the secret itself. `spaced` says that white space comes before it."""
    if spaced and _is_next_variable(assignment, value):
        return False
    is_setting = not spaced and _is_variable_or_query(assignment)
    if not compiled(_CODE).match(value) and not compiled(r"[A-Za-z'/-]+").fullmatch(value):
        return value[:1] not in ("(", "[", "{") or is_setting or values.has_digit(value)
    if compiled(r"[(\[<]").search(value):
        return _only_looks_like_a_call(value, is_setting)
    is_argument = after.startswith((",", ")"))
    return _word_is_literal(assignment, value, after, spaced, is_setting and not is_argument)


def _is_next_variable(assignment: Assignment, value: str) -> bool:
    """In `PASSWORD= OTHER=1` the password is empty."""
    is_indented = assignment.before.endswith("  ")
    return assignment.separator == "=" and not is_indented and "=" in value[:-2]


def _is_variable_or_query(assignment: Assignment) -> bool:
    is_in_query = assignment.before.endswith(("?", "&", ";"))
    return assignment.separator == "=" and (assignment.name.isupper() or is_in_query)


def _only_looks_like_a_call(value: str, is_setting: bool) -> bool:
    """A random password can hold a bracket too."""
    called = compiled(r"[(\[<]").split(value, 1)[0]
    if not is_setting and values.is_wordy(called):
        return False
    return len(value) >= 8 and values.has_digit(value) and not compiled(r"[\])>(\[]$").search(value)


def _word_is_literal(
    assignment: Assignment, value: str, after: str, spaced: bool, is_setting: bool
) -> bool:
    """Judge a value that has the form of a word, a variable or an attribute."""
    if is_setting or (assignment.is_flag and not spaced):
        return True
    if values.looks_random(value, 6 if values.has_digit(value) else 16):
        return True
    member = r"\.|::|->|^_" if assignment.separator == ":" else r"[._]|::|->"
    if compiled(member).search(value) and not compiled(r"\d\d$").search(value):
        return False
    if values.has_digit(values.without_numbered_words(value)):
        return not compiled(_NUMBERED_NAME).search(value)
    return _is_lone_word(assignment, value, after)


def _is_lone_word(assignment: Assignment, value: str, after: str) -> bool:
    """Whether it is like `password: swordfish` on its own line, and no variable or sentence."""
    before, name, separator = assignment
    if names.strength_of(name) not in (names.PASSWORD, names.SECRET):
        return False
    if len(value) < 6 or compiled(_NO_PASSWORD).search(value):
        return False
    if assignment.is_flag:
        return compiled(_END_OF_ARGUMENT).match(after) is not None
    if separator.isspace():
        return "login " in before and "machine " in before  # This is a line of `.netrc`.
    if separator.endswith("|") or not compiled(_END_OF_SETTING).match(after):
        return False
    return not _assigns_a_variable(assignment, value)


def _assigns_a_variable(assignment: Assignment, value: str) -> bool:
    """Code is indented and has spaces around `=`, which a file of settings seldom does."""
    before, _, separator = assignment
    if "=" not in separator:
        return False
    if before.endswith((" ", "\t")) and (separator != "=" or before.endswith("  ")):
        return True
    return not separator.startswith("=") and values.names_a_secret(value)
