import shutil
import subprocess
import sys
from pathlib import Path

import bridge


def test_a_digest_follows_imports_and_ignores_other_code_and_line_endings(tmp_path):
    package = tmp_path / "bridge"
    (package / "parts").mkdir(parents=True)
    shutil.copy(Path(bridge.__file__).with_name("code_digest.py"), package)
    sources = {
        "__init__.py": b"",
        "top.py": b"def work():\n    from bridge.parts import (\n        middle,\n    )\n",
        "parts/middle.py": b"from bridge.rules import LIMIT\n",
        "rules.py": b"LIMIT = 1\n",
        "other.py": b"",
    }

    def digest(changes):
        for name, source in (sources | changes).items():
            (package / name).write_bytes(source)
        script = "from bridge.code_digest import code_digest; print(code_digest('bridge.top'))"
        return subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path)

    first = digest({})
    assert digest({"other.py": b"LIMIT = 2\n", "rules.py": b"LIMIT = 1\r\n"}) == first
    assert digest({"rules.py": b"LIMIT = 2\n"}) != first
