"""Each setting, written in the file, changes what a user gets. The robot's are tested with the robot."""

import re
import socket
from dataclasses import replace
from pathlib import Path

import pytest

from bridge.culling.verdict import Tier
from bridge.errors import CullbridgeError
from bridge.pipeline.session import open_session
from bridge.settings import Settings, load
from bridge.sidecars.marks import COLOURS, Marks
from bridge.sidecars.writer import Writer
from tests.support import needs
from tests.support.shoots import cullbridge, culled, shoot
from tests.support.sidecars import contents, photo, verdict

SIDECARS = {
    "editor": '"darktable"',
    **dict.fromkeys(("embed", "flags", "keywords"), "true"),
    **{f"stars.{tier}": "0" for tier in Tier},
    **{f"labels.{tier.bucket}": '"blue"' for tier in Tier},
    **{f"label_names.{colour}": '"Mine"' for colour in COLOURS},
}
HERE = {"profile", "workers", "analysis.off", "culling.stack_reach", "daemon.port"}
ELSEWHERE = {
    "analysis.faces": "submodels/test_papers_faces.py",
    "chapters.clock_offsets": "review/test_views.py",
    "daemon.poll": "daemon/test_watching.py",
    "robot": "robot/test_controller.py",
}


def saved(home, text):
    (home / "settings.toml").write_text(text, "utf-8")
    return load()


def names(table):
    for name, value in table.items():
        yield from (f"{name}.{inner}" for inner in names(value)) if isinstance(value, dict) and value else [name]


def test_none_is_left_out_of_these_tests_or_the_manual():
    every = set(names(Settings().model_dump()))
    assert every == HERE | ELSEWHERE.keys() | {f"sidecars.{name}" for name in SIDECARS}
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8")
    assert [name for name in every if not re.search(rf"[`.]{name.rpartition('.')[2]}[`.]", manual)] == []


@pytest.mark.parametrize("name", SIDECARS)
def test_sidecar_settings(home, tmp_path, name):
    if name == "embed":
        needs.program("exiftool")
    picture = photo(tmp_path / "a.jpg").read_bytes()

    def written(folder, settings):
        (folder := tmp_path / folder).mkdir()
        with Writer(settings.sidecars) as writer:
            for tier, label in [*((tier, None) for tier in Tier), (Tier.KEEP, "blue"), (Tier.KEEP, "purple")]:
                files = [folder / f"{tier}{label}.{ending}" for ending in ("CR2", "jpg")]
                for file in files:
                    file.write_bytes(picture)
                assert not writer.apply(writer.plan(files, verdict(tier), None, decided=Marks(label=label))).problems
        return contents(folder)

    changed = saved(home, f"sidecars.{name} = {SIDECARS[name]}")
    assert written("default", Settings()) == written("again", Settings()) != written("changed", changed)


def test_settings_of_the_cull(home, tmp_path):
    shoot(tmp_path, ["coffee"])
    with open_session(saved(home, "workers = 1")) as session:

        def verdicts(text):
            return culled(replace(session, settings=saved(home, text)), tmp_path, dry_run=True).values()

        default = verdicts("")
        assert len({each.stack for each in verdicts("culling.stack_reach = 0")}) > len({each.stack for each in default})
        assert [each.score for each in verdicts('analysis.off = ["sharpness"]')] != [each.score for each in default]
        with pytest.raises(CullbridgeError, match="weddings"):
            verdicts('profile = "weddings"')
    with open_session(saved(home, "workers = 3")) as other:
        assert (session.workers, other.workers) == (1, 3)


def test_the_daemons_port(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        saved(home, f"daemon.port = {(port := taken.getsockname()[1])}")
        assert f"port {port}" in cullbridge("serve").stderr
