"""What a name such as `DB_PASSWORD` or `cacheKey` says about the value that it is given."""

from __future__ import annotations

from functools import lru_cache

from edgar.redact import values
from edgar.redact.spans import compiled

#: Anything may be a password. A secret is not a plain word. A token has digits or looks random.
#: Under a name that is only suggestive, a value must be long and random.
PASSWORD, SECRET, TOKEN, SUGGESTIVE = "password", "secret", "token", "suggestive"

_PASSWORDS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "storepass",
    "keypass",
    "requirepass",
    "sshpass",
    "masterauth",
    "dbpass",
)
_SECRET_KEYS = """
access account admin api app application auth client consumer crypto decryption deploy encryption
hmac jwt licence license master preshared priv private secret service session shared signing
storage subscription webhook write
"""
#: Words after the telling one that leave its meaning as it is: `SECRET_KEY_BASE`.
_HARMLESS = """
b base ci confirm confirmation data dev development hex key live local new old plain prod
production raw stage staging str string test text v val value
"""
#: Words that make it something else: `token_url`, `public_key`, `nextPageToken`.
_ABOUT = """
address algorithm arn checksum count digest dir endpoint file fingerprint format hash header id ids
index label len length method name path pattern prefix ref regex sha thumbprint type uri url version
"""
_NOT_SECRET = """
cache cancel cancellation continuation cursor dedup dedupe foreign gpg hash hashed host idempotency
lock next object page pagination partition pgp primary pub public publishable row site sort sync
"""
_SECRET_KEY_WORDS, _HARMLESS_WORDS, _ABOUT_WORDS, _NOT_SECRET_WORDS = (
    frozenset(words.split()) for words in (_SECRET_KEYS, _HARMLESS, _ABOUT, _NOT_SECRET)
)


@lru_cache(4096)
def strength_of(name: str) -> str | None:
    """How strongly a name says that its value is secret, if at all."""
    words = [
        word for word in values.words_of(name.rpartition(".")[0][-12:]) if word in _SECRET_KEY_WORDS
    ]
    words = words[-1:] + [w for w in values.words_of(name.rpartition(".")[2]) if not w.isdigit()]
    for position in reversed(range(len(words))):
        before = words[position - 1] if position else ""
        if words[position] in _ABOUT_WORDS or before in _NOT_SECRET_WORDS:
            return None
        if strength := _strength_of_word(words[position], before, name):
            return strength if _HARMLESS_WORDS.issuperset(words[position + 1 :]) else SUGGESTIVE
    return None


def kind_of_value(name: str, value: str) -> str | None:
    """The kind of secret that a literal value is under this name, if it is one."""
    if not 0 < len(name) <= 100 or not (strength := strength_of(name)):
        return None
    value = value[: values.JUDGED_LENGTH].strip()
    if len(value) < 4 or values.stands_in(value) or not _fits(strength, name, value):
        return None
    return "password" if strength == PASSWORD else "named secret"


def _strength_of_word(word: str, before: str, name: str) -> str | None:
    if word.endswith(_PASSWORDS):
        return PASSWORD
    if word in ("pass", "pwd", "pw"):
        return PASSWORD if word != "pass" or name.isupper() or before == "db" else TOKEN
    if word.endswith("key"):
        if (word[:-3] or before) in _SECRET_KEY_WORDS:
            return SECRET
        return SUGGESTIVE if word == "key" else None
    if word == "keys":
        return SUGGESTIVE if before in _SECRET_KEY_WORDS else None
    if word.endswith("secret") or word == "psk":
        return SECRET
    if word.endswith("token") or word in ("auth", "authorization", "credential", "credentials"):
        return TOKEN
    if word in ("secrets", "tokens", "passwords", "creds", "salt", "pepper", "pat"):
        return SUGGESTIVE
    return None


def _fits(strength: str, name: str, value: str) -> bool:
    if strength == SUGGESTIVE:
        if values.is_digest(value) and len(values.words_of(name)) == 1:
            return False
        is_token = compiled(r"[\w+/=.~-]+").fullmatch(value) and values.has_digit(value)
        return bool(is_token) and not value.isdigit() and values.looks_random(value)
    if " " in value or not value.isascii():
        return strength != TOKEN and _is_passphrase(value, strength)
    if not values.has_digit(value) and _only_repeats(name, value):
        return False
    if strength == PASSWORD:
        return True
    if strength == SECRET:
        return len(value) >= 6
    if len(value) < 6 or compiled(r"[\d.,_]{1,11}$|.*(?:\\[a-zA-Z]|\(\?|\]\W|\w\(\))").match(value):
        return False  # A count, or a lexer's pattern.
    if values.looks_random(value, 8 if values.has_digit(value) else 12):
        return True
    return compiled(r"\d{3}").search(value) is not None or _is_settings_name(name, value)


def _is_settings_name(name: str, value: str) -> bool:
    """`AUTH_TOKEN=letmeinplease` is a secret, where a lexer's `token = "keyword"` is none."""
    qualified = compiled(r"(?i)(?:api|auth|access|bearer|refresh|bot|admin)[_-]?token$")
    is_telling = qualified.search(name) or name.endswith("_TOKEN") or "secret" in value
    return len(value) >= 8 and bool(is_telling)


def _only_repeats(name: str, value: str) -> bool:
    """`"password": "Password"` and `API_KEY = "x-api-key"` are labels."""
    said = values.words_of(value)
    return bool(said) and said[-1] == values.words_of(name)[-1] and values.is_wordy(value)


def _is_passphrase(value: str, strength: str) -> bool:
    """Tell `correct horse battery staple` from a label or a message, in any language."""
    if " " not in value:
        return compiled(r"[\d!@#$%&*]").search(value) is not None
    if values.names_a_secret(value) or compiled(r"[+%{,(] | [+%|]").search(value):
        return False
    if compiled(r"[A-Za-z]\d|\d[A-Za-z]").search(value):
        return True
    sentence = compiled(r"^[A-Z]|[.:?]$|\b(?:the|a|an|is|to|of|be|for|or|not|in|if)\b").search(
        value
    )
    return value.isascii() and not sentence and (strength == PASSWORD or value.count(" ") > 2)
