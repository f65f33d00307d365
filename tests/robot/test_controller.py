import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.robot import lookout
from bridge.robot.controller import BLOCKED, FOLLOWING, LOST, STUCK, Controller
from bridge.robot.drive import drive
from bridge.robot.line import line_offset
from bridge.robot.senses import RATE, Reading, Senses
from bridge.robot.settings import RobotSettings, checked
from tests.robot.scenes import depth, floor
from tests.support import needs

CLEAR, PERSON = depth(), depth((0, 1.5, 0.4))


class Bench:
    """A robot on blocks, whose heading follows its commands."""

    def __init__(self, heading=0.0, **settings):
        self.faces, self.time, self.heading, self.grip = [0, 0, 0], 0.0, heading, 1.0
        self.controller = Controller(RobotSettings(**settings), lambda *_: self.faces)
        self.run(5)

    def senses(self, **values):
        usual = dict.fromkeys(("line", "left", "front", "right"), floor()) | {"depth": CLEAR}
        usual["heading"] = math.remainder(self.heading, math.tau)
        readings = {
            name: value if value is None or isinstance(value, Reading) else Reading(self.time, value)
            for name, value in (usual | values).items()
        }
        return Senses(self.time, **readings)

    def step(self, **values):
        self.time += 1 / RATE
        command = self.controller.step(self.senses(**values))
        self.heading += self.grip * command.turn / RATE
        return command

    def run(self, steps, **values):
        return [self.step(**values) for _ in range(steps)]


def moves(command):
    return bool(command.speed or command.turn)


def test_it_steers_towards_the_tape_in_proportion():
    turns = [Bench().step(line=floor(place)).turn for place in (0.25, 0.5, 0.625, 0.75)]
    assert turns == pytest.approx([0.75, 0, -0.375, -0.75])
    assert Bench(steering=3, speed=0.2).step(line=floor(0.75)) == replace(Bench().step(), speed=0.2, turn=-1.5)


def test_only_the_slice_counts_and_red_tape_may_lie_on_either_side_of_hue_zero():
    picture = floor(0.9)
    picture[180:200] = floor(0.25)[180:200]
    assert line_offset(picture, RobotSettings()) == pytest.approx(-0.5)
    assert line_offset(picture, RobotSettings(slice_top=0.5)) == pytest.approx(0.8)
    assert line_offset(picture, RobotSettings(slice_rows=40)) == pytest.approx(0.15)
    red = RobotSettings(tape_from=(345, 45, 35), tape_to=(15, 100, 100))
    offsets = [line_offset(floor(0.5, colour), red) for colour in ((220, 20, 40), (220, 40, 20), (230, 200, 30))]
    assert offsets == [0, 0, None]


@pytest.mark.parametrize("picture", [floor(None), floor(None) // 10 + np.uint8((220, 190, 20))])
def test_a_lost_line_stops_it_until_the_line_is_back(picture):
    bench = Bench()
    command = bench.step(line=picture)
    assert command.doing == LOST and not moves(command) and moves(bench.step())


@given(st.floats(-1.2, 1.2), st.floats(0.6, 3))
def test_the_obstacle_zone_holds_on_both_sides(right, ahead):
    stopped = [Bench().run(5, depth=depth((side * right, ahead, 0.4)))[-1].doing == BLOCKED for side in (1, -1)]
    assert stopped[0] == stopped[1]
    if abs(right) < 0.4 and ahead < 1.99:
        assert stopped[0]
    if abs(right) > 0.71 or ahead > 2.01:
        assert not stopped[0]


def test_four_of_five_frames_stop_it_and_it_waits_two_seconds_after():
    bench = Bench()
    assert all(moves(bench.step(depth=seen)) for seen in [PERSON, PERSON, PERSON, CLEAR, CLEAR] * 3)
    bench = Bench()
    assert [moves(bench.step(depth=seen)) for seen in (PERSON, PERSON, CLEAR, PERSON, PERSON)] == [True] * 4 + [False]
    assert [moves(command) for command in bench.run(40)].index(True) == pytest.approx(2 * RATE, abs=1)


def test_what_counts_as_an_obstacle():
    def stops(thing, **settings):
        return not moves(Bench(**settings).run(5, depth=depth(thing))[-1])

    post, wire, bag = (0.06, 0.2, 0.04), (0, 1.5, 0.1), (0, 1.5, 0.4, 0.25)
    assert not stops(post) and stops(post, footprint_ahead=0.1) and stops(post, footprint_side=0.03)
    assert not stops(wire) and stops(wire, stop_points=3)
    assert stops(bag) and not stops(bag, depth_height=0.25)


def test_one_depth_image_seen_twice_is_one_vote():
    bench = Bench()
    assert all(map(moves, bench.run(6, depth=Reading(bench.time + 0.01, PERSON))))


def test_it_does_not_set_off_before_it_has_seen_the_way():
    bench = Bench()
    bench.controller = Controller(RobotSettings())
    assert not any(map(moves, bench.run(10, depth=PERSON)))


def fills(value):
    return CLEAR._replace(metres=np.full_like(CLEAR.metres, value))


FAULTS = [
    *({name: value} for name in ("line", "left", "front", "right") for value in (None, floor() // 30)),
    *({name: Reading(-0.3, floor())} for name in ("line", "front")),
    *({"depth": value} for value in (None, Reading(-0.3, CLEAR), *map(fills, (0, np.nan, np.inf, -np.inf, 0.1)))),
    {"depth": CLEAR._replace(metres=CLEAR.metres * (abs(np.arange(160) - 80) > 30))},  # someone too close to measure
    *({"heading": value} for value in (None, Reading(-0.3, 0.0), math.nan)),
]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("faces", [[0, 0, 0], [2, 0, 0]], ids=["driving", "turning"])
def test_a_missing_stale_or_blind_sensor_stops_the_wheels_at_once(fault, faces):
    bench = Bench()
    bench.faces = faces
    assert moves(bench.run(10)[-1])
    assert not any(map(moves, bench.run(3, **fault)))
    assert moves(bench.run(6)[-1])


def test_seven_of_ten_frames_win_the_vote():
    def turns(pattern):
        bench = Bench()
        for counts in pattern:
            bench.faces = counts
            command = bench.step()
        return bool(command.burst)

    left, right, nobody = [2, 1, 0], [0, 0, 1], [0, 0, 0]
    assert not turns(([left] * 6 + [right] * 4) * 3) and not turns([nobody] * 20)
    assert turns([left] * 4 + [nobody] * 3 + [left] * 3)
    assert turns([right] + [[1, 0, 1]] * 6)


@pytest.mark.parametrize(("faces", "degrees"), [([1, 0, 0], 130), ([0, 1, 0], -40), ([0, 0, 1], -130)])
def test_it_turns_to_the_people_and_shoots_twenty_frames_on_the_way_back(faces, degrees):
    bench, shots = Bench(heading=3.0), []
    bench.faces = faces
    bench.run(7)
    while True:
        before = math.degrees(bench.heading - 3)
        # The group is well within the zone for driving, which must not hold up the turn.
        command = bench.step(depth=PERSON if abs(before) > 20 else CLEAR)
        if not command.burst:
            break
        assert not command.speed
        shots += [before] * command.shoot
    assert shots == pytest.approx(np.linspace(degrees, 0, 20, endpoint=False), abs=2.1)
    assert before == pytest.approx(0, abs=2)
    after = [command for command in bench.run(10 * RATE) if command.doing != BLOCKED]
    assert [command.doing == FOLLOWING for command in after].index(False) == pytest.approx(5 * RATE + 6, abs=2)


def test_someone_at_arms_length_holds_up_a_turn():
    bench = Bench()
    bench.faces = [1, 0, 0]
    bench.run(10)
    assert bench.run(5, depth=depth((0, 0.45, 0.2)))[-1].doing == BLOCKED


def test_it_does_not_spin_for_ever_on_dead_odometry_or_without_the_line():
    bench = Bench()
    bench.faces, bench.grip = [1, 0, 0], 0
    assert bench.run(10 * RATE)[-1].doing == STUCK
    bench = Bench()
    bench.faces = [0, 1, 0]
    bench.run(7)
    assert bench.run(15 * RATE, line=floor(None))[-1].doing == LOST


@cache
def outing(**settings):
    bench, aside = Bench(**settings), depth((0.5, 1.5, 0.4))
    commands = bench.run(6, depth=aside) + bench.run(35) + bench.run(6, front=Reading(bench.time, floor()))
    for faces in ([1, 0, 0], [0, 0, 0], [1, 0, 0], [0, 1, 0]):
        bench.faces = faces
        commands += bench.run(5)
    commands += bench.run(10, depth=aside) + bench.run(120)
    bench.faces = [1, 0, 0]
    return commands + bench.run(110)


@pytest.mark.parametrize(
    "setting",
    [
        *({name: 0.3} for name in ("stop_side", "stop_ahead", "stop_seconds", "stale_seconds", "pause_seconds")),
        *({name: 2} for name in ("stop_frames", "vote_frames", "turn_ahead", "burst_frames", "burst_rate")),
        *({name: 20} for name in ("stop_window", "vote_window", "side_degrees", "front_degrees")),
        {"turn_degrees_a_second": 30},
    ],
    ids=str,
)
def test_each_setting_changes_what_it_does(setting):
    assert outing(**setting) != outing()


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_exception_or_ctrl_c_stops_the_wheels(error):
    bench, commands = Bench(), []

    class Body:
        act = commands.append

        def sense(self):
            if commands:
                raise error
            return bench.senses()

    with pytest.raises(error):
        drive(bench.controller, Body(), print, print)
    assert [moves(command) for command in commands] == [True, False]


def test_the_detector_counts_each_face_once_for_its_own_camera():
    weights.ensure(lookout.WEIGHTS)
    head = needs.module("skimage.data").astronaut()[20:220:2, 125:325:2]
    strip = np.full((480, 1920, 3), 140, np.uint8)
    for x in (445, 1000, 1245, 1700):  # the first where two tiles overlap, and the third across two cameras
        strip[200:300, x : x + 100] = head
    cameras = np.hsplit(strip, 3)
    assert lookout.count_faces(cameras, 0.07) == [1, 1, 2]
    assert lookout.count_faces(cameras, 0.2) == [0, 0, 0]


@pytest.mark.parametrize("section", [{"sped": 1}, {"speed": -1}, {"speed": math.nan}, {"stop_frames": 6}])
def test_a_wrong_setting_is_named(section):
    with pytest.raises(CullbridgeError, match=next(iter(section))):
        checked(section)
