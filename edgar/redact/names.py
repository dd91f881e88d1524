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
_STRENGTH_OF_OTHER_WORDS = {
    **dict.fromkeys(("pwd", "pw"), PASSWORD),
    "psk": SECRET,
    **dict.fromkeys(("auth", "authorization", "credential", "credentials"), TOKEN),
    **dict.fromkeys(
        ("secrets", "tokens", "passwords", "creds", "salt", "pepper", "pat"), SUGGESTIVE
    ),
}
#: What `token` means in a model's usage figures, or in a lexer.
_COUNT_OR_PATTERN = r"[\d.,_]{1,11}$|.*(?:\\[a-zA-Z]|\(\?|\]\W|\w\(\))"
_SIGN_OF_A_SENTENCE = r"^[A-Z]|[.:?]$|\b(?:the|a|an|is|to|of|be|for|or|not|in|if)\b"
#: Words after one such as "secret" that leave its meaning as it is: `SECRET_KEY_BASE`.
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
    words = _words_to_judge(name)
    for position in reversed(range(len(words))):
        before = words[position - 1] if position else ""
        if words[position] in _ABOUT_WORDS or before in _NOT_SECRET_WORDS:
            return None
        strength = _strength_of_word(words[position], before, name)
        if strength:
            return strength if _HARMLESS_WORDS.issuperset(words[position + 1 :]) else SUGGESTIVE
    return None


def _words_to_judge(name: str) -> list[str]:
    """In a dotted name, only a word such as the `api` of `api.key` counts before the last dot."""
    owner, _, member = name.rpartition(".")
    qualifiers = [word for word in values.words_of(owner[-12:]) if word in _SECRET_KEY_WORDS]
    return qualifiers[-1:] + [word for word in values.words_of(member) if not word.isdigit()]


def kind_of_value(name: str, value: str) -> str | None:
    """The kind of secret that a literal value is under this name, if it is one."""
    strength = strength_of(name) if 0 < len(name) <= 100 else None
    if not strength:
        return None
    value = value[: values.JUDGED_LENGTH].strip()
    if len(value) < 4 or values.stands_in(value) or not _fits(strength, name, value):
        return None
    return "password" if strength == PASSWORD else "named secret"


def _strength_of_word(word: str, before: str, name: str) -> str | None:
    if word.endswith(_PASSWORDS):
        return PASSWORD
    if word == "pass":
        return PASSWORD if name.isupper() or before == "db" else TOKEN
    if word.endswith("key") or word == "keys":
        return _strength_of_key(word, before)
    if word.endswith("secret"):
        return SECRET
    if word.endswith("token"):
        return TOKEN
    return _STRENGTH_OF_OTHER_WORDS.get(word)


def _strength_of_key(word: str, before: str) -> str | None:
    if word == "keys":
        return SUGGESTIVE if before in _SECRET_KEY_WORDS else None
    if (word.removesuffix("key") or before) in _SECRET_KEY_WORDS:
        return SECRET
    return SUGGESTIVE if word == "key" else None


def _fits(strength: str, name: str, value: str) -> bool:
    """Whether the value looks secret enough for a name of this strength."""
    if strength == SUGGESTIVE:
        return _is_long_and_random(name, value)
    if " " in value or not value.isascii():
        return strength != TOKEN and _is_passphrase(value, strength)
    if not values.has_digit(value) and _only_repeats(name, value):
        return False
    if strength == PASSWORD:
        return True
    if len(value) < 6:
        return False
    return strength == SECRET or _is_token(name, value)


def _is_long_and_random(name: str, value: str) -> bool:
    if values.is_digest(value) and len(values.words_of(name)) == 1:
        return False
    if not compiled(r"[\w+/=.~-]+").fullmatch(value):
        return False
    is_number = value.replace(".", "", 1).isdigit()
    return values.has_digit(value) and not is_number and values.looks_random(value)


def _is_token(name: str, value: str) -> bool:
    if compiled(_COUNT_OR_PATTERN).match(value):
        return False
    if values.looks_random(value, 8 if values.has_digit(value) else 12):
        return True
    return compiled(r"\d{3}").search(value) is not None or _is_settings_name(name, value)


def _is_settings_name(name: str, value: str) -> bool:
    """`AUTH_TOKEN=letmeinplease` is a secret, where a lexer's `token = "keyword"` is none."""
    qualified = compiled(r"(?i)(?:api|auth|access|bearer|refresh|bot|admin)[_-]?token$")
    is_secret_name = qualified.search(name) or name.endswith("_TOKEN") or "secret" in value
    return len(value) >= 8 and bool(is_secret_name)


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
    sentence = compiled(_SIGN_OF_A_SENTENCE).search(value)
    return value.isascii() and not sentence and (strength == PASSWORD or value.count(" ") > 2)
