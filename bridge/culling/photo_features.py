"""One photo's stored arrays as typed records, which is the only form in which culling reads them.

What was not measured is NaN, whether its submodel is off or the photo has no such thing. No comparison with NaN is
true, so a rule about it does not apply, and a trait made from it counts as 0. An array about faces has one row for
each face, left to right.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bridge.features import EMOTIONS, Analysis, Blur, Levels


@dataclass(frozen=True)
class Embedding:
    pooled: np.ndarray  # the backbone's view of the picture
    glance: np.ndarray  # its view of a small copy, which blur hardly changes
    layout: np.ndarray  # where colour and light lie
    crispness: float
    burnt: float  # the share of the picture that is white


@dataclass(frozen=True)
class Subject:
    person: np.ndarray  # a mask of the whole frame, from 0 to 255
    subject: np.ndarray  # likewise, of the people or else the main object
    people: float  # 1 when the subject is people, and 0 when it is not
    area: float


@dataclass(frozen=True)
class Faces:
    box: np.ndarray  # left, top, right and bottom, as fractions of the picture; it may reach past the edge
    pose: np.ndarray  # yaw, pitch and roll in degrees
    lips: np.ndarray  # the left and right corner, and the upper and lower lip
    confidence: np.ndarray
    fit: np.ndarray  # under 0, the landmarks are a guess
    frame: np.ndarray  # the width and height in pixels at which the picture was analysed
    full_edge: float  # the long edge in pixels of the largest picture that the file can give

    def __len__(self) -> int:
        return len(self.box)

    @property
    def middles(self) -> np.ndarray:
        return (self.box[:, :2] + self.box[:, 2:]) / 2

    @property
    def widths(self) -> np.ndarray:
        """As shares of the picture's long edge."""
        return (self.box[:, 2] - self.box[:, 0]) * (self.frame[0] / self.frame.max())


@dataclass(frozen=True)
class EyeStates:
    closed: np.ndarray  # for each eye, the chance that it is shut
    ratio: np.ndarray  # for each eye, the gap between its lids over its width
    readable: np.ndarray  # for each eye
    gaze: np.ndarray  # for each face, degrees between the line of sight and the camera


@dataclass(frozen=True)
class Sharpness:
    """In thousandths of the picture's long edge."""

    sharpest: Blur[float]
    subject: Blur[float]
    faces: Blur[np.ndarray]
    eyes: Blur[np.ndarray]  # by themselves; closed ones read as blurred
    face_blur: np.ndarray  # in hundredths of each face's width
    noise: float
    limit: float  # the least blur that the picture's pixels can show
    trail: Blur[float]  # of the picture seen from afar; NaN when it is plainly sharp
    pattern: float  # fine over coarse contrast where most of the detail lies


@dataclass(frozen=True)
class FullFocus:
    """Only frames that compete for a stack have it."""

    blur: np.ndarray  # of each face's eyes, in pixels
    edge: float  # the long edge of the picture in those pixels


@dataclass(frozen=True)
class Exposure:
    frame: Levels[float]
    subject: Levels[float]
    faces: Levels[np.ndarray]
    extremes: np.ndarray  # the levels of the darkest and the brightest small spot


@dataclass(frozen=True)
class Framing:
    centring: float
    thirds: float
    balance: float
    cut: np.ndarray  # how far the left, top, right and bottom edges run through the subject
    faces_cut: np.ndarray  # the share of each face that lies outside the frame


@dataclass(frozen=True)
class Style:
    brightness: float
    contrast: float
    saturation: float
    warmth: float
    monochrome: float
    colour_gram: np.ndarray
    texture_gram: np.ndarray

    @property
    def is_grey(self) -> bool:
        return self.monochrome > 0.5


@dataclass(frozen=True)
class Recognition:
    """Only the views of a stack's people have it, and only while recognition is on."""

    vectors: np.ndarray
    spread: np.ndarray


class PhotoFeatures:
    """Each record is made when it is first read."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    def has(self, submodel: str) -> bool:
        return submodel in self._analysis

    def classes(self, labeller: str) -> list[int]:
        """What one of the archive's submodels, `inception` or `objects`, sees in the picture."""
        return self._array(labeller, "classes", 0).tolist()

    @cached_property
    def recognition(self) -> Recognition | None:
        stored = self._analysis.get("recognition")
        return Recognition(stored["vectors"], stored["spread"]) if stored else None

    @cached_property
    def embedding(self) -> Embedding:
        """Without it every vector is zero, and no frame is like another."""
        vectors = (self._array("embedding", name, 1, fill=0) for name in ("pooled", "glance", "layout"))
        pooled, glance, layout = vectors
        return Embedding(pooled, glance, layout, *np.nan_to_num(self._numbers("embedding", "crispness", "burnt")))

    @cached_property
    def scene(self) -> np.ndarray | None:
        """The scene model's unit vector. Only some frames of a stack have one: see closer_look.py."""
        stored = self._analysis.get("scene")
        return stored["picture"].astype(np.float32) if stored else None

    @cached_property
    def subject(self) -> Subject:
        person, subject = (self._array("subject", name, 1, 1) for name in ("person", "subject"))
        return Subject(person, subject, *self._numbers("subject", "people", "area"))

    @cached_property
    def faces(self) -> Faces:
        return Faces(
            box=self._array("faces", "box", 0, 4),
            pose=self._array("faces", "pose", 0, 3),
            lips=self._array("faces", "lips", 0, 4, 2),
            confidence=self._array("faces", "confidence", 0),
            fit=self._array("faces", "fit", 0),
            frame=self._array("faces", "frame", 2),
            full_edge=self._numbers("faces", "full_edge")[0],
        )

    @cached_property
    def eyes(self) -> EyeStates:
        closed, ratio = (self._of_faces("eyes", name, 2) for name in ("closed", "ratio"))
        readable = self._array("eyes", "readable", len(self.faces), 2, fill=False)
        return EyeStates(closed, ratio, readable, self._of_faces("eyes", "gaze"))

    @cached_property
    def emotions(self) -> np.ndarray:
        """For each face, the chance of each of EMOTIONS."""
        return self._of_faces("emotion", "faces", len(EMOTIONS))

    @cached_property
    def appearance(self) -> np.ndarray:
        """For each face, a unit vector of head and clothes, which finds that person in neighbouring frames."""
        return self._of_faces("people", "looks", 1).astype(np.float32)

    @cached_property
    def face_quality(self) -> np.ndarray:
        return self._of_faces("face_quality", "quality")

    @cached_property
    def face_layout(self) -> float:
        """How well the faces are placed, from 0 to 1."""
        return self._numbers("picture_quality", "layout")[0]

    @cached_property
    def sharpness(self) -> Sharpness:
        columns = len(Blur._fields)
        sharpest, subject = (Blur(*self._array("sharpness", name, columns)) for name in ("sharpest", "subject"))
        faces, eyes = (Blur(*self._of_faces("sharpness", name, columns).T) for name in ("faces", "eyes"))
        face_blur = self._of_faces("sharpness", "face_blur")
        noise, limit, pattern = self._numbers("sharpness", "noise", "limit", "pattern")
        trail = Blur(*self._array("sharpness", "trail", columns))
        return Sharpness(sharpest, subject, faces, eyes, face_blur, noise, limit, trail, pattern)

    @cached_property
    def full_focus(self) -> FullFocus:
        return FullFocus(self._of_faces("full_focus", "blur"), *self._numbers("full_focus", "edge"))

    @cached_property
    def exposure(self) -> Exposure:
        columns = len(Levels._fields)
        frame, subject = (Levels(*self._array("exposure", name, columns)) for name in ("frame", "subject"))
        faces = Levels(*self._of_faces("exposure", "faces", columns).T)
        return Exposure(frame, subject, faces, self._array("exposure", "extremes", 2))

    @cached_property
    def framing(self) -> Framing:
        centring, thirds, balance = self._numbers("framing", "centring", "thirds", "balance")
        return Framing(
            centring, thirds, balance, self._array("framing", "cut", 4), self._of_faces("framing", "faces_cut")
        )

    @cached_property
    def style(self) -> Style:
        colours, textures = self._array("style", "colour_gram", 6), self._array("style", "texture_gram", 1)
        brightness, contrast, saturation = self._numbers("style", "brightness", "contrast", "saturation")
        warmth, monochrome = self._numbers("style", "warmth", "monochrome")
        return Style(brightness, contrast, saturation, warmth, monochrome, colours, textures)

    def _array(self, submodel: str, name: str, *shape: int, fill: float = np.nan) -> np.ndarray:
        stored = self._analysis.get(submodel, {}).get(name)
        return np.full(shape, fill) if stored is None else stored

    def _of_faces(self, submodel: str, name: str, *shape: int) -> np.ndarray:
        return self._array(submodel, name, len(self.faces), *shape)[: len(self.faces)]

    def _numbers(self, submodel: str, *names: str) -> list[float]:
        return [float(self._array(submodel, name, 1)[0]) for name in names]
