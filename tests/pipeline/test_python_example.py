import re
import subprocess
import sys
from pathlib import Path

from tests.support.shoots import SCENES, shoot


def test_the_example_in_the_docs_prints_a_fifth_of_a_folder(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    (tmp_path / "keepers.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    shoot(tmp_path / "wedding", SCENES[:2], frames=3)
    printed = subprocess.check_output([sys.executable, "keepers.py", "wedding"], cwd=tmp_path, text=True)
    assert re.fullmatch(r".*wedding.\w+0\.jpg 4 .+\n", printed)
    assert len(list(tmp_path.glob("wedding/*.xmp"))) == 6
