import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from bridge import library
from tests.support.shoots import SCENES, shoot

ROOT = Path(__file__).parents[2]


def test_the_example_in_the_docs_prints_a_fifth_of_a_folder(tmp_path):
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    (tmp_path / "keepers.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    shoot(tmp_path / "wedding", SCENES[:2], frames=3)
    printed = subprocess.check_output([sys.executable, "keepers.py", "wedding"], cwd=tmp_path, text=True)
    assert re.fullmatch(r".*wedding.\w+0\.jpg 4 .+\n", printed)
    assert len(list(tmp_path.glob("wedding/*.xmp"))) == 6


def test_the_docs_name_all_that_the_library_offers():
    named = re.findall(r"`(\w+)[`(]", (ROOT / "docs" / "python.md").read_text("utf-8"))
    assert set(library.__all__) <= set(named)


def test_benchmarks_go_through_the_library_and_share_only_the_tests_support():
    for folder, banned in (("benchmarks", r"bridge\.pipeline|tests(?!\.support)"), ("tests", "benchmarks")):
        for path in (ROOT / folder).rglob("*.py"):
            assert not re.search(rf"^ *(from|import) ({banned})", path.read_text("utf-8"), re.MULTILINE), path


def test_no_two_classes_have_one_name():
    sources = (path.read_text("utf-8") for path in (ROOT / "bridge").rglob("*.py"))
    names = Counter(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []
