"""Shots made of numbers, for testing the rules apart from the models."""

import zlib

import numpy as np

from bridge.culling.choosing.judge import judge_stack
from bridge.culling.grouping.stacks import find_stacks
from bridge.culling.scoring import profile
from bridge.culling.settings import CullSettings
from bridge.culling.shot import Shot


def direction(seed, length):
    vector = np.random.default_rng(zlib.crc32(str(seed).encode())).normal(size=length)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def face(who="a", x=0.5, width=0.12, closed=0.02, yaw=0.0, pitch=0.0, blur=None, mouth=0.1, ratio=None):
    return locals()


def shot(name, *faces, scene="scene", drift=0.0, taken=0.0, blur=0.4, sharpest=None, brightest=0.95, **facts):
    """`drift` moves the picture away from its scene's other frames."""

    def column(key):
        return np.array([one[key] for one in faces], np.float32)

    def seen(length):
        return direction(scene, length) + drift * direction(name, length)

    x, half, count = column("x"), column("width") / 2, len(faces)
    level = np.zeros(count, np.float32)
    blurs = np.array([one["blur"] or blur for one in faces], np.float32)
    ratios = np.array([one["ratio"] or 0.3 - 0.2 * one["closed"] for one in faces], np.float32)
    mouths = np.column_stack([x + half * np.sin(np.radians(column("yaw"))), 0.4 + half / 2])
    lips = [[(-0.02, 0), (0.02, 0), (0, 0), (0, 0.04 * one["mouth"])] for one in faces]
    levels = np.array([0.02, 0.1, 0.5, 0.85, 1, 0, 0], np.float32) * brightest
    sharpest = sharpest or blurs.min(initial=blur)
    analysis = {
        "embedding": {"pooled": seen(96), "glance": seen(80), "layout": seen(64), "crispness": [0], "burnt": [0]},
        "faces": {
            "box": np.column_stack([x - half, 0.4 - half, x + half, 0.4 + half]),
            "pose": np.column_stack([column("yaw"), column("pitch"), level]),
            "mouth": mouths,
            "lips": mouths[:, None] + np.reshape(lips, (-1, 4, 2)),
            "fit": level + 20,
            "confidence": level + 1,
            "frame": np.array([2000.0, 2000.0]),
        },
        "eyes": {
            "closed": np.column_stack([column("closed")] * 2),
            "ratio": np.column_stack([ratios] * 2),
            "readable": np.ones((count, 2), bool),
            "gaze": np.abs(column("yaw")),
        },
        "people": {"looks": np.reshape([direction(one["who"], 64) for one in faces], (-1, 64))},
        "sharpness": {
            "sharpest": np.array([sharpest, 0.8 * sharpest, 0]),
            "faces": np.column_stack([blurs, 0.8 * blurs, level]),
            "face_blur": blurs / (20 * half),
            "noise": np.ones(1),
            "limit": np.array([0.25]),
        },
        "exposure": {"frame": levels, "extremes": levels[[0, 4]], "faces": np.tile(levels, (count, 1))},
    }
    return Shot(name, name, analysis, taken=taken, **facts)


def judged(*shots, **options):
    return {verdict.photo: verdict for verdict in judge_stack(shots, "s", profile.default(), **options)}


def buckets(*shots):
    return [str(verdict.bucket) for verdict in judged(*shots).values()]


def stacked(shots, **settings):
    return sorted(sorted(one.id for one in stack) for stack in find_stacks(shots, CullSettings(**settings)))
