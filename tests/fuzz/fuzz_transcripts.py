"""Fuzz the line reader and every adapter. Needs atheris.

python -m tests.fuzz.fuzz_transcripts -max_total_time=120
"""

import copy
import io
import json
import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["edgar"]):
    from edgar.agents import AGENTS
    from edgar.agents.own import write
    from edgar.base.errors import EdgarError
    from edgar.render.page import pieces
    from edgar.search.digest import digest, load_scan
    from edgar.transcript.blocks import redacted
    from edgar.transcript.file import TranscriptFile
    from edgar.transcript.history import History
    from edgar.transcript.jsonl import Records
    from edgar.transcript.scan import SAID, Scan
    from edgar.transcript.source import Source

    READERS = {name: agent.reader for name, agent in AGENTS.items()}

SAMPLES = Path(__file__).parents[1] / "fixtures"
ODD = [None, True, -1, 0, 2**70, 1e308, "", " ", "x", "<file>", [], [None], [[]], {}, {"type": {}}]
SCRATCH = tempfile.TemporaryDirectory()
MARK = b'{"whole":true}'


def sample_records():
    for path in (*SAMPLES.rglob("*.jsonl"), *SAMPLES.rglob("ses_*.json")):
        for name, reader in READERS.items():
            with reader.open(Source(name, "", "", str(path))) as stream:
                records = [record for _, _, record in Records(stream)]
            if any(map(reader.recognises, records)):
                yield name, json.loads(json.dumps(records), object_hook=shortened)
                break


def shortened(record):
    return {key: value[:200] if isinstance(value, str) else value for key, value in record.items()}


FILES = list(sample_records())


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


def mutated(data):
    choose = random.Random(data)
    agent, records = choose.choice(FILES)
    start = choose.randrange(len(records))
    records = copy.deepcopy([records[0], *records[start : start + 12]])
    places = list(slots(records))
    for _ in range(choose.randrange(8)):
        (holder, key), (other, other_key) = choose.sample(places, 2)
        holder[key] = copy.deepcopy(choose.choice([choose.choice(ODD), other[other_key]]))
    return agent, b"".join(json.dumps(record).encode() + b"\n" for record in records)


def check(data):
    found = [record for _, _, record in Records(io.BytesIO(data + b"\n" + MARK + b"\n"))]
    assert found[-1] == {"whole": True}
    agent, content = mutated(data)
    path = Path(SCRATCH.name, "session.jsonl")
    path.write_bytes(content)
    file = TranscriptFile(Source(agent, "k", "k", str(path)), READERS[agent], trusted=False)
    try:
        file.read()
    except EdgarError:
        return
    history = History(file).extend()
    assert load_scan(digest(history, "").scan).entries == file.scan.entries
    messages = [redacted(message) for message in history]
    assert not any("can no longer be read" in m.blocks[0].text for m in messages), content
    for number, (text, _) in file.said.items():
        assert not file.flags(number) & SAID or file.message(number).said == text, content
    list(pieces(messages))
    list(write.encode(write.conversation(messages, history.finished_turns)))
    history.sent_to_model()
    with file.stream() as stream:
        list(READERS[agent](file.source, Scan(), stream).usages())


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
