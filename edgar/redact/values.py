"""Judging a value: is it a secret, or a variable, placeholder, type or word?"""

from __future__ import annotations

from edgar.redact.mark import REDACTED
from edgar.redact.spans import compiled

#: Only this much of a value is judged, which keeps time linear.
JUDGED_LENGTH = 200

_REFERENCE = (
    r"\\?\$(?:[{(]|[A-Z_][A-Z\d_]*(?:$|[/:\\])|[a-z][A-Za-z_]*\d?(?:$|[\[.:-])|\d$)"  # $TOKEN
    r"|%(?:\w+%|\(\w+\)s|[sdvqr])$|[#%]\{|\{[{%]|\{[\w.:!\[\]()' ]*\}|<[^<>]*>(?:$|:<)"
    r"|#[\da-f]{6}$|![01](?:$|,)|\*?\([a-z ]+\)|\)\W|<[A-Za-z _-]+$"
    r"|\[[A-Za-z _-]*\]$|@[a-z_]+@?$|:[a-z_:]+$|\d+(?:\.\d+){2,}$|\{[a-z_.]+$"
    r"|__\w+__$|![A-Za-z]+$|[&*][a-z_]+$|ENC[\[(]"
    r"|(?:~|\.\.?|[A-Z]:)[/\\]|/\.?[A-Za-z][a-z_.-]{2,}(?:/|$)|[a-z][a-z\d+]*://|arn:"  # Paths.
    r"|(?:env|file|vault|secret|ssm|ref):|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|p12|pub|crt)$"
    r"|[a-z_-]{3,}/[\w./-]+\.[a-z\d]{2,7}$"
    r"|\$(?:2[aby]|argon2\w*|[156y]|pbkdf2[\w-]*|scrypt)\$|pbkdf2_|sha\d+[:-]"  # Hashes.
    r"|(?:ssh|ecdsa)-\w+|pk_(?:live|test)_|-----BEGIN"
    r"|[A-Z][A-Z\d]{0,11}(?:_[A-Z]+\d{0,2})+$"  # The name of a variable.
)
_PLACEHOLDER = (
    r"(?i)(?<![a-z\d])(?:your|my[_ -](?:api|token|key|secret[_-]|password$)|example|placeholder"
    r"|dummy|fake|sample|redacted|masked|hidden|insert|replace|todo|tbd|fixme|change[_ -]?(?:me|it"
    r"|this)|here$|goes[_ -])|x{5}|\*{3}|\.\.\.|…|•|^(?:x+|[0-]+|[\W_]{1,5})$"
)
_NAMING = r"(?i)pass|pwd|secret|token|key|auth|cred"
_NUMBERED_WORD = (
    r"(?i)(?:ed|x)(?:25519|448|509)|(?:sha|aes|nistp|secp)(?:256|384|512)|sha[12]\b|base64|b64|pkcs\d+"
    r"|utf-?8|oauth2|argon2|pbkdf2|ecdsa|httpx?s?2?|win32(?:api)?"
)
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"

#: Words that follow `password:` or `password =` in code and in notes.
_COMMON = """
any array bearer basic bool boolean bytes char data default dict digest empty env false field float
input int integer line list map nil no none not null number object off on optional option prompt
raw required result self str string text this true undefined unknown unset val value varchar yes
arg args config entry item name new old other param plain response same test user username
absent ambiguous bad blank broken case-sensitive case-insensitive clear common complex correct
different due easy elsewhere enough fine forgotten given gone good hard here identical incorrect
insecure invalid kept known long lost mandatory necessary obsolete okay out plaintext present
private public random ready reset right safe secure sensitive sent set short shown simple stale
static strong temporary there unique unsafe valid weak what written wrong above below again always
never omit include same-origin inherit auto falsch richtig leer incorrecta correcta obligatoria
options flag argument
"""
COMMON_WORDS = frozenset(_COMMON.split())


def words_of(name: str) -> list[str]:
    """Split `dbPassword2` and `DB_PASSWORD_2` alike."""
    return [word.lower() for word in compiled(_WORD).findall(name)]


def stands_in(value: str) -> bool:
    """Whether this only says where the secret is, or where it would go."""
    return (
        REDACTED[:-1] in value
        or value.lower() in COMMON_WORDS
        or compiled(_REFERENCE).match(value) is not None
        or is_placeholder(value)
    )


def is_placeholder(value: str) -> bool:
    return compiled(_PLACEHOLDER).search(value) is not None


def names_a_secret(value: str) -> bool:
    return compiled(_NAMING).search(value) is not None


def is_wordy(value: str) -> bool:
    """Whether this reads as words, like `getOAuth2Token` or `user-profile-v2`."""
    if compiled(r"[^\w .:/'-]").search(value):
        return False
    pieces = compiled(_WORD).findall(without_numbered_words(value[:60]))
    letter_runs = [piece for piece in pieces if not piece.isdigit()]
    numbers = len(pieces) - len(letter_runs)
    letters = sum(map(len, letter_runs))
    words = [run for run in letter_runs if len(run) > 2]
    spoken = sum(map(len, filter(_can_be_spoken, words)))
    # Random letters change case every other letter or so.
    long_enough = letters >= 3.3 * len(letter_runs) or "_" in value or "-" in value
    return long_enough and spoken > 0.66 * letters and numbers <= max(1, len(words) // 2)


def without_numbered_words(value: str) -> str:
    """The digits in `Ed25519PrivateKey` are part of a name, and no sign of randomness."""
    return compiled(_NUMBERED_WORD).sub("-name-", value)


def looks_random(value: str, shortest: int = 16) -> bool:
    return len(value) >= shortest and " " not in value and not is_wordy(value)


def is_digest(value: str) -> bool:
    """Whether it is hexadecimal, as hashes and UUIDs are. Only its name can make that a secret."""
    return compiled(r"(?:0x)?[\da-fA-F-]+").fullmatch(value) is not None


def has_digit(value: str) -> bool:
    return compiled(r"\d").search(value) is not None


def _can_be_spoken(word: str) -> bool:
    if len(word) > 18:
        return False
    vowels = sum(map(word.lower().count, "aeiouy"))
    if vowels * 6 < len(word):
        return False
    return not compiled(r"(?i)[^aeiouy]{6}|q[^ul]|j[^aeious]").search(word)
