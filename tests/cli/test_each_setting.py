"""Each setting, written in the file, changes what a user gets."""

import re
import socket
from dataclasses import replace
from pathlib import Path

import pytest

from bridge.culling.verdict import Tier
from bridge.errors import CullbridgeError
from bridge.photos.frame import Frame
from bridge.photos.scan import present
from bridge.pipeline.scan import gather
from bridge.pipeline.session import open_session
from bridge.pipeline.shoots.membership import into_shoots
from bridge.settings import Settings, load
from bridge.sidecars.marks import COLOURS, Marks
from bridge.sidecars.writer import Writer
from bridge.submodels import registry
from bridge.transfer.cards import mounted
from bridge.transfer.ingest import Ingest, IngestOptions
from bridge.transfer.settings import IngestSettings, ingest_settings
from tests.support import needs
from tests.support.daemon import serve
from tests.support.portraits import group_photo
from tests.support.shoots import cullbridge, culled, frame, shoot
from tests.support.sidecars import contents, photo, verdict

SIDECARS = {
    "editor": '"darktable"',
    **dict.fromkeys(("embed", "flags", "keywords"), "true"),
    **{f"stars.{tier}": "0" for tier in Tier},
    **{f"labels.{name}": '"blue"' for name in Settings().model_dump()["sidecars"]["labels"]},
    **{f"label_names.{colour}": '"Mine"' for colour in COLOURS},
}
PROVEN = {f"sidecars.{name}" for name in SIDECARS}


def proves(*settings):
    """The test below it writes these settings in the file, and sees what they change."""
    PROVEN.update(settings)
    return lambda test: test


def saved(home, text):
    (home / "settings.toml").write_text(text, "utf-8")
    return load()


def names(table):
    for name, value in table.items():
        yield from (f"{name}.{inner}" for inner in names(value)) if isinstance(value, dict) and value else [name]


def test_none_is_left_out_of_these_tests_or_the_manual():
    every = set(names(Settings().model_dump() | {"ingest": IngestSettings().model_dump()}))
    assert every == PROVEN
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
            cases = [(verdict(tier), None) for tier in Tier] + [(replace(verdict(Tier.UNLIKELY), spare=True), None)]
            for number, (ours, label) in enumerate(cases + [(verdict(Tier.KEEP), one) for one in ("blue", "purple")]):
                files = [folder / f"{number}.{ending}" for ending in ("CR2", "jpg")]
                for file in files:
                    file.write_bytes(picture)
                assert not writer.apply(writer.plan(files, ours, None, decided=Marks(label=label))).problems
        return {name: re.sub(rb"\d{13}", b"the time", data) for name, data in contents(folder).items()}

    changed = saved(home, f"sidecars.{name} = {SIDECARS[name]}")
    assert written("default", Settings()) == written("again", Settings()) != written("changed", changed)


@proves("profile", "workers", "analysis.off", "culling.stack_reach")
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


@proves("daemon.port")
def test_the_daemons_port(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        saved(home, f"daemon.port = {(port := taken.getsockname()[1])}")
        assert f"port {port}" in cullbridge("serve").stderr


@proves("daemon.poll")
def test_polling(home, tmp_path):
    def state(text):
        saved(home, text)
        with serve(tmp_path) as daemon:
            return daemon.get("folders")["folders"][0]["state"]

    assert (state(""), state("daemon.poll = true")) == ("watching", "polling")


@proves("analysis.provider")
def test_a_provider_that_is_not_installed_is_named(home, tmp_path):
    saved(home, 'analysis.provider = "directml"')
    frame(tmp_path / "a.jpg")
    assert '"directml", which this ONNX Runtime lacks' in cullbridge("cull", tmp_path, "--dry-run").stderr


@proves("analysis.faces")
def test_the_papers_face_stack(home):
    needs.module("facenet_pytorch")

    def boxes(text):
        return registry.analyse(Frame(group_photo()), saved(home, text).analysis.submodels(["faces"]))["faces"]["box"]

    ours, theirs = boxes(""), boxes('analysis.faces = "papers"')
    assert len(ours) >= 5 and len(theirs) >= 5 and ours.tolist() != theirs.tolist()


@proves("chapters.clock_offsets")
def test_a_clock_offset_joins_two_shoots(home, tmp_path):
    for number, (camera, hour) in enumerate((("One", 0), ("Two", 20))):
        frame(tmp_path / f"{number}.jpg", second=3600 * hour, shift=number, camera=camera)
    with open_session(load()) as session:
        captures, _ = gather(session, present(tmp_path.glob("*.jpg")))
        fixed = replace(session, settings=saved(home, "chapters.clock_offsets = { Two = -72000 }"))
        assert (len(into_shoots(session, captures)), len(into_shoots(fixed, captures))) == (2, 1)


@proves(*(f"ingest.{name}" for name in ("rename", "creator", "copyright", "card_folders")))
def test_settings_of_ingest(home, tmp_path):
    card = frame(tmp_path / "media/card/DCIM/100TEST/a.jpg").parents[2]
    assert card not in mounted(ingest_settings(load()).card_folders)
    lines = "rename = 'x{sequence}'", "creator = 'Maker'", "copyright = 'Rights'", f"card_folders = ['{card.parent}']"
    with open_session(saved(home, "\n".join(["[ingest]", *lines]))) as session:
        assert card in mounted(ingest_settings(session.settings).card_folders)
        list(Ingest(session, [card], tmp_path / "job", IngestOptions(cull=None)).run(session))
    (sidecar,) = (tmp_path / "job").rglob("x*1.jpg.xmp")
    assert ">Maker<" in sidecar.read_text("utf-8") and ">Rights<" in sidecar.read_text("utf-8")


@proves("robot")
def test_the_robot_reads_its_section(home, tmp_path):
    """What each of its values does takes a simulated outing, and is tested with the controller."""
    needs.module("mujoco")
    saved(home, "[robot]\nstop_frames = 9\nstop_window = 3")
    assert "stop_frames cannot be more than stop_window" in cullbridge("robot", "simulate", tmp_path).stderr
