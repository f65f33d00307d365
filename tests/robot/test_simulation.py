import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.robot.settings import RobotSettings
from bridge.robot.simulation import figures
from bridge.robot.simulation.course import make_course
from tests.support import needs
from tests.support.daemon import serve
from tests.support.shoots import cullbridge, frame, rows


def test_from_the_simulator_to_verdicts_sidecars_and_the_slideshow(tmp_path, home):
    needs.module("mujoco")
    (home / "settings.toml").write_text("[robot]\nburst_frames = 8\n")
    result = cullbridge("robot", "simulate", tmp_path, "--seed", 1, "--json")
    assert result.returncode == 0, result.stderr
    summary = rows(result)[-1]
    assert list(summary)[-3:] == ["laps", "collisions", "bursts"]
    assert (summary["laps"], summary["collisions"], summary["groups_shot"]) == (1, 0, summary["groups"])
    assert summary["stops"] and summary["line_error"] < 0.1
    assert etree.parse(summary["picture"]).xpath("//*[text() = $last]", last=str(summary["bursts"]))

    frames = list(tmp_path.rglob("*.jpg"))
    assert len(frames) == 8 * summary["bursts"] and not (tmp_path / ".outbox").exists()
    assert all("xmp:Rating" in path.with_suffix(".jpg.xmp").read_text("utf-8") for path in frames)
    with serve() as daemon:
        slides = [daemon.get(f"photos/{slide['id']}") for slide in daemon.get("slideshow")["photos"]]
        assert len({slide["burst"] for slide in slides}) == len(slides) == summary["bursts"]
        assert all(slide["faces"] for slide in slides)
        assert daemon.http.get(f"slideshow/{slides[0]['id']}").content.startswith(b"\xff\xd8")


def test_a_robot_that_ignores_the_walker_hits_them():
    """So a count of no collisions means something."""
    needs.module("mujoco")
    from bridge.robot.controller import Controller
    from bridge.robot.drive import drive
    from bridge.robot.simulation.round import Round

    reckless = RobotSettings(stop_points=1000, speed=0.8, steering=3)
    seed = next(seed for seed in range(50) if make_course(seed, reckless).crossing < 250)
    lap = Round(seed, reckless, [np.zeros((224, 224, 3), np.uint8)], lambda: bool(lap.world.collisions))
    drive(Controller(reckless, lambda *_: [0, 0, 0]), lap, print, print)
    assert (lap.world.collisions, lap.laps) == (1, 0)


@settings(max_examples=25)
@given(st.integers(0, 2**40))
def test_every_seed_makes_a_course_and_always_the_same(seed):
    one, again, other = (make_course(number, RobotSettings()) for number in (seed, seed, seed + 1))
    places = [np.array([person.place for person in course.people]) for course in (one, again)]
    assert np.array_equal(*places) and not np.array_equal(one.tape, other.tape)
    assert np.linalg.norm(places[0][:, None] - one.tape, axis=2).min() > 0.9


def test_faces_come_from_the_folder_that_is_named(tmp_path):
    weights.ensure(figures.WEIGHTS)
    frame(tmp_path / "cup.jpg", "coffee")
    (tmp_path / "broken.jpg").write_bytes(b"no")
    with pytest.raises(CullbridgeError, match="shows a face"):
        figures.heads(tmp_path)
    Image.open(frame(tmp_path / "grey.jpg", "astronaut")).convert("L").save(tmp_path / "grey.jpg")
    (head,) = figures.heads(tmp_path)
    assert np.ptp(head, axis=2).max() == 0 and np.ptp(figures.heads(None)[0], axis=2).max() > 50


def test_photographers_without_a_robot_never_load_it():
    code = (
        "import sys, bridge.cli.cull, bridge.cli.tether, bridge.daemon.server, bridge.daemon.http.routes.bursts;"
        "sys.exit(any(name.startswith(('bridge.robot', 'mujoco', 'gphoto2')) for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
