import random
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgar.redact import (
    assignments,
    distant_values,
    phrase_rules,
    redact,
    redact_all,
    redact_value,
    vendors,
)
from tests.redact.samples import LOOK_ALIKES, SECRETS, fill, leaks

PHRASES = [
    phrase
    for group in (phrase_rules.ANYWHERE, phrase_rules.FOREIGN, *phrase_rules.BY_CHARACTER.values())
    for phrase in group
]
EXAMPLES = [
    *(
        (kind, start + rest)
        for kind, starts, _, rest in vendors.VENDORS
        for start in starts.split()
    ),
    *((kind, example) for kind, _, example in vendors.SHAPES),
    *((phrase.kind, phrase.example) for phrase in PHRASES),
]


def made(template):
    return fill(template, random.Random(template))[0]


def test_each_rule_finds_its_example_and_names_its_kind():
    for kind, example in EXAMPLES:
        found = Counter()
        assert "[redacted]" in redact(made(example), found), example
        assert found == {kind: 1}, example


def test_secrets_go():
    for template in (*SECRETS, *assignments.SEPARATORS.values(), *distant_values.LAYOUTS.values()):
        text, parts = fill(template, random.Random(template))
        assert not leaks(parts, redact(text)), template


def test_look_alikes_stay():
    for template in LOOK_ALIKES:
        assert redact(made(template)) == made(template)


@pytest.mark.parametrize(
    "template",
    [
        "token = <a24>",
        '{"password": "<p12>", "user": "ann"}',
        r"{\"password\": \"<p12>\", \"user\": \"ann\"}",
        "postgres://app:<a12>@db/shop",
        "Server=db;Password=<a12>;Encrypt=true",
        "see (https://example.com/?token=<a24>), then ask",
        "https://example.com/?token=<a24>&page=2",
        "Authorization: Bearer <a300>\nAccept: */*",
        "Cookie: theme=dark; sid=<a32>; lang=en",
        "The password is <a12>.",
        "İß 密码是<a12>，请保密",
        "password: \x1b[32m'<a12>'\x1b[39m",
        "\x1b[1mpassword\x1b[0m: \x1b[32m<a12>\x1b[0m",
        "password = “<a12>”, she wrote",
        "&quot;password&quot;: &quot;<a12>&quot;}",
        "next=%2Fin%3Ftoken%3D<a24>%26page%3D2",
        'API_KEY = (\n    "<a32>"\n)',
        "deploy --token \\\n  <a32> \\\n  --fast",
        "mysql -u root \\\n  -p<a12> shop",
        "The password is:\n\n<a12>\n",
        'SECRET_KEY = os.environ.get("SECRET_KEY") or "<a32>"',
        "htpasswd -nb ann <a12> > users",
        "password: <d4>!\r\nuser: ann",
    ],
)
def test_only_the_value_goes(template):
    text, [secret] = fill(template, random.Random(0))
    assert redact(text) == text.replace(secret + "!" * ("!" in template), "[redacted]")


@pytest.mark.parametrize("chosen", ["hunter2", "Summer2024!", "MyS3cretPass", "swordfish"])
@pytest.mark.parametrize(
    "form",
    ["password: {}", "DB_PASSWORD={}", 'pwd = "{}"', "the password is {}", "x --password {}"],
)
def test_passwords_that_people_choose_go(form, chosen):
    assert redact(form.format(chosen)) == form.format("[redacted]")


@pytest.mark.parametrize(
    ("start", "secret"),
    [
        ("My password is ", "tall-zebra-eats-staples"),
        ("DEPLOY_TOKEN=", "letmeinplease"),
        ("use ", "xoxb" + "-1234567890-abcdefghij"),
    ],
)
def test_secrets_that_read_as_words_go(start, secret):
    assert redact(start + secret) == start + "[redacted]"


def test_text_after_a_cut_key_stays():
    text = made("-----BEGIN PRIVATE KEY-----\n<b64>\n<b64>\n\nWhy does this not parse?")
    assert redact(text) == "-----BEGIN PRIVATE KEY-----[redacted]\n\nWhy does this not parse?"


def test_an_image_that_holds_a_prefix_by_chance_stays():
    image = made("iVBORw0KGgoAAAANSUhEUg/<b500>/AIza<a35>+<b500>")
    assert redact(image) == image


def test_batches_are_redacted_one_by_one():
    assert redact_all(["the password is", made("<a12>"), made("ghp_<a36>")]) == [
        "the password is",
        made("<a12>"),
        "[redacted]",
    ]


def test_keys_name_their_values():
    secret, token = made("<a12>"), made("ghp_<a36>")
    call = {
        "password": secret,
        "db_password": 12345678,
        "api_keys": [made("<a32>")],
        "env": [{"name": "API_KEY", "value": secret}],
        "argv": ["login", "--token", secret, "--verbose"],
        "headers": {"Authorization": f"Bearer {secret}", "Cookie": f"a=b; sid={secret}"},
        "owners": {token: "ann", token + "2": "bo"},
    }
    before, found = repr(call), Counter()
    redacted = redact_value(call, found)
    assert repr(call) == before
    assert redacted == {
        "password": "[redacted]",
        "db_password": "[redacted]",
        "api_keys": ["[redacted]"],
        "env": [{"name": "API_KEY", "value": "[redacted]"}],
        "argv": ["login", "--token", "[redacted]", "--verbose"],
        "headers": {"Authorization": "Bearer [redacted]", "Cookie": "a=b; sid=[redacted]"},
        "owners": {"[redacted]": "ann", "[redacted] 1": "bo"},
    }
    assert found.total() == 9
    assert redact_value(redacted) == redacted


def test_a_transcript_keeps_its_own_fields():
    record = {
        "session_id": made("<h8>-<h4>-<h4>-<h4>-<h12>"),
        "signature": made("<b300>"),
        "usage": {"input_tokens": 123456, "max_tokens": "4096"},
        "key": made("<h40>"),
        "password": "$DB_PASSWORD",
        "token": None,
        "secret": True,
    }
    assert redact_value(record) == record


def test_any_depth():
    value = made("ghp_<a36>")
    for _ in range(5_000):
        value = {"a": [value]}
    value = redact_value(value)
    for _ in range(5_000):
        value = value["a"][0]
    assert value == "[redacted]"


PIECES = st.sampled_from([made(template) for template in (*SECRETS, *LOOK_ALIKES)])


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(PIECES | st.sampled_from(" \n\"'=:\\") | st.text(max_size=3), max_size=6))
def test_redacting_again_changes_nothing(pieces):
    once, found = redact("".join(pieces)), Counter()
    assert redact(once, found) == once
    assert not found


def test_plain_prose_compiles_no_pattern():
    program = (
        "from edgar.redact import redact, spans;"
        "redact('The token is refreshed hourly, and the session key stays.');"
        "print(spans.compiled.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0\n"


def test_every_item_of_a_named_list_goes():
    text = made('"api_keys": ["<a32>",\n  "<a32>"], "ids": ["<a32>"]')
    assert redact(text).startswith('"api_keys": ["[redacted]",\n  "[redacted]"], "ids"')
    assert redact(text).count("[redacted]") == 2


def test_a_command_given_as_a_list_loses_its_secret():
    secret, found = made("<a12>"), Counter()
    call = [["mysql", f"-p{secret}"], ["curl", "-u", f"ann:{secret}"], ["mkdir", "-p", "out2"]]
    assert redact_value(call, found) == [
        ["mysql", "-p[redacted]"],
        ["curl", "-u", "ann:[redacted]"],
        ["mkdir", "-p", "out2"],
    ]
    assert found == {"password": 2}


def test_a_value_takes_the_name_of_the_object_that_holds_it():
    inputs = {"password": {"value": made("<a12>")}, "region": {"value": "eu-west-1"}}
    assert redact_value(inputs) == inputs | {"password": {"value": "[redacted]"}}
