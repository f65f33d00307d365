"""Which submodels there are, which of them run, and in what order."""

import zlib
from collections.abc import Collection, Iterable
from importlib import import_module

from bridge.code_digest import code_digest, data_digest
from bridge.features import Analysis
from bridge.inference.manifest import manifest
from bridge.photos.frame import Frame
from bridge.submodels.base import Submodel

# Each submodel's name and module. It comes after those that it reads.
CULLING = {
    "embedding": "scene.embedding",
    "subject": "scene.subject",
    "faces": "faces.landmarks",
    "eyes": "faces.eyes",
    "emotion": "faces.emotion",
    "people": "faces.appearance",
    "sharpness": "focus.sharpness",
    "exposure": "scene.exposure",
    "style": "scene.style",
    "framing": "scene.framing",
    "face_quality": "papers.face_quality",
    "picture_quality": "papers.picture_quality",
    "scene": "scene.scene",
    "full_focus": "focus.full_focus",
}

# These run only when they are asked for by name.
ON_REQUEST = {"recognition": "faces.recognition", "inception": "archive.inception", "objects": "archive.objects"}

# The files in models/ that a submodel reads, besides the network of its own name.
_BORROWED = {"full_focus": ["sharpness.onnx"], "picture_quality": ["picture_rules.json"]}

_PAPERS_FACE_STACK = {"faces": "papers.faces_mtcnn", "eyes": "papers.eyes_dlib"}


def chosen(only: Iterable[str] | None = None, off: Collection[str] = (), faces: str = "mediapipe") -> list[Submodel]:
    """Those that are on, less any whose needs are off; or else `only` these and what they read."""
    modules = CULLING | ON_REQUEST | (_PAPERS_FACE_STACK if faces == "papers" else {})

    def load(name: str) -> Submodel:
        return import_module(f"bridge.submodels.{modules[name]}").SUBMODEL

    order = list(modules)
    wanted = set(CULLING) - set(off) if only is None else set(only)
    if only is not None:
        for name in reversed(order):
            if name in wanted:
                wanted |= set(load(name).needs) | (set(load(name).uses) - set(off))
    running: dict[str, Submodel] = {}
    for name in order:
        if name in wanted and running.keys() >= set(load(name).needs):
            running[name] = load(name)
    return list(running.values())


def analyse(frame: Frame, submodels: Iterable[Submodel], known: Analysis | None = None) -> Analysis:
    """`known`, and the features of those submodels that it lacks, but for any that read the file itself."""
    analysis = dict(known or {})
    for submodel in submodels:
        if submodel.name not in analysis and submodel.view != "file":
            analysis[submodel.name] = submodel.measure(frame, analysis)
    return analysis


def stamps(submodels: Iterable[Submodel]) -> dict[str, str]:
    """For each, a text that changes when it does, or when anything that it reads does."""
    sources: dict[str, set[str]] = {}
    for submodel in submodels:
        read = (sources.get(name, set()) for name in submodel.needs + submodel.uses)
        sources[submodel.name] = {f"{submodel.name}.{_digest(submodel)}"}.union(*read)
    return {name: "+".join(sorted(parts)) for name, parts in sources.items()}


def _digest(submodel: Submodel) -> str:
    """Of its code, the decoder's, and the networks that it runs."""
    listed = [manifest()[name] for name in submodel.weights]
    shipped = [f"{submodel.name}.onnx", *_BORROWED.get(submodel.name, ()), *(one.graph for one in listed if one.graph)]
    parts = [code_digest(submodel.measure.__module__, "bridge.photos.decode"), data_digest(*shipped)]
    return f"{zlib.crc32(' '.join(parts + [one.sha256 for one in listed]).encode()):08x}"
