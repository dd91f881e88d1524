import subprocess
import sys
import zlib
from pathlib import Path

import edgar.redact


def test_the_version_is_the_checksum_of_the_rules():
    folder = Path(edgar.redact.__file__).parent
    lines = [
        line
        for path in sorted(folder.glob("*.py"), key=lambda path: path.name)
        for line in path.read_text("utf-8").splitlines()
        if line.strip() and not line.lstrip().startswith(("#", "VERSION = "))
    ]
    # 31 bits fit SQLite's `user_version`.
    checksum = zlib.crc32("\n".join(lines).encode()) >> 1
    assert checksum == edgar.redact.VERSION, f"Set VERSION = {checksum} in edgar/redact/__init__.py"


def test_the_version_loads_no_rules():
    program = "import sys; from edgar.redact import VERSION; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in modules if name.startswith("edgar.redact")] == ["edgar.redact"]
