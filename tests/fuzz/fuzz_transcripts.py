"""Fuzz the line reader and every adapter. Needs atheris.

python -m tests.fuzz.fuzz_transcripts -max_total_time=120
"""

import io
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["edgar"]):
    from edgar.transcript.jsonl import Records
    from tests import mutations

    mutations.samples()

SCRATCH = tempfile.TemporaryDirectory()


def check(data):
    found = [record for _, _, record in Records(io.BytesIO(data + b'\n{"whole":true}\n'))]
    assert found[-1] == {"whole": True}
    mutations.check(data, Path(SCRATCH.name, "session.jsonl"))


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
