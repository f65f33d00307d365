"""Laps in the simulator, and the cost of one control step at the paper's picture size.

python -m benchmarks.robot [--seeds 20] [--first 1000] [--workers N] [--faces DIR]
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

from bridge.inference import weights
from bridge.robot.controller import FOLLOWING, Controller
from bridge.robot.drive import drive
from bridge.robot.senses import FACE_CAMERAS, RATE, Depth, Reading
from bridge.robot.settings import RobotSettings
from bridge.robot.simulation import figures
from bridge.robot.simulation.round import Round
from bridge.workers.pool import default_count

cv2.setNumThreads(0)
SIZE = 640, 480


def lap(seed, heads):
    began, settings = time.process_time(), RobotSettings()
    one = Round(seed, settings, heads)
    drive(Controller(settings), one, lambda _: None, lambda _: None)
    return one.summary() | {"cpu": round(time.process_time() - began, 1)}


def step_times(seed, heads):
    """CPU milliseconds of the dearest kind of step: following the line and looking for faces, all at 640 by 480."""
    settings = RobotSettings(vote_frames=1000, vote_window=1000)
    one, controller, times = Round(seed, settings, heads), Controller(settings), []
    while len(times) < 200:
        senses = one.sense()
        large = {
            name: Reading(senses.time, cv2.resize(getattr(senses, name).value, SIZE))
            for name in ("line", *FACE_CAMERAS)
        }
        metres, fx, fy, *_ = senses.depth.value
        lens = fx * SIZE[0] / metres.shape[1], fy * SIZE[1] / metres.shape[0], SIZE[0] / 2, SIZE[1] / 2
        large["depth"] = Reading(senses.time, Depth(cv2.resize(metres, SIZE, interpolation=cv2.INTER_NEAREST), *lens))
        began = time.process_time()
        command = controller.step(replace(senses, **large))
        if command.doing == FOLLOWING:
            times.append(1000 * (time.process_time() - began))
        one.act(command)
    return times


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=default_count())
    parser.add_argument("--faces", type=Path)
    options = parser.parse_args()
    weights.ensure(figures.WEIGHTS)
    heads, seeds, laps = figures.heads(options.faces), range(options.first, options.first + options.seeds), []
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        for seed, summary in zip(seeds, pool.map(partial(lap, heads=heads), seeds), strict=True):
            print(seed, summary, flush=True)
            laps.append(summary)
    total = {key: sum(summary[key] for summary in laps) for key in laps[0]}
    print(f"laps completed: {total['laps']} of {len(laps)}; collisions: {total['collisions']}")
    print(f"furthest from the line outside turns: {100 * max(summary['line_error'] for summary in laps):.1f} cm")
    print(f"groups with everyone's face in a frame of a burst: {total['groups_shot']} of {total['groups']}")
    median, worst = np.percentile(step_times(options.first, heads), [50, 100])
    print(f"control step: median {median:.1f} ms, worst {worst:.1f} ms, of {1000 / RATE:.1f} ms allowed")


if __name__ == "__main__":
    main()
