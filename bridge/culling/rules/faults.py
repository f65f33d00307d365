"""When blur or exposure is a fault."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bound:
    """Blur must pass both. A small file shows only coarse blur, and a phone's smoothing is a pixel or two wide."""

    thousandths: float  # of the picture's long edge
    limits: float  # times the least blur that its pixels can show, which is half a pixel


@dataclass(frozen=True)
class FaultRules:
    # Blur. A fault is called from what the blur is at least, since the best estimate drifts up from doubt.
    sharp: float = 0.6  # thousandths of the long edge; a region that is probably under this is in focus
    soft: float = 0.7  # thousandths; seen at full size, but not on a screen
    soft_subject: Bound = Bound(soft, 2)  # where focus matters
    small_face: float = 0.1  # of the long edge; a wider face shows its own focus better than its surroundings do
    blurred: float = 0.9  # thousandths; plain to see
    blurred_people: Bound = Bound(blurred, 3)  # when nothing is sharper; an expression makes up for a little blur
    blurred_things: Bound = Bound(0.65, 1.5)  # likewise without people, where detail is the picture
    face_missed: Bound = Bound(1.2, 3)  # a face, when something else is sharp
    moved: Bound = Bound(0.9, 3)  # a subject streaked before a sharp background; it may be meant
    plain: Bound = Bound(1.2, 5)  # from here on, a blurred face or subject gives way to a sharp frame of it
    smeared: Bound = Bound(2, 5)  # people streaked past recognising
    foreground: float = 0.1  # share of the frame; smaller streaked people are passers-by in a long exposure
    trail: Bound = Bound(1.2, 4)  # a ghost behind every edge; sharp photos stay under half of this
    long_trail: Bound = Bound(2.5, 6)  # a ghost that spoils the picture
    surely: float = 0.75  # the chance from which blur is put down to movement, or to focus
    pattern: float = 1.4  # fine over coarse contrast; above it the picture's detail is a texture

    # Exposure. Levels run from 0 to 1, and shares are of the pixels that are pure white.
    black: tuple[float, float] = (0.2, 0.14)  # the levels that 99% and 90% of an almost black frame stay under
    dark: float = 0.35  # the level that 99% of a very dark frame stays under
    spot: float = 0.45  # how far one small spot must stand out from black or white to be a subject
    white: tuple[tuple[float, float], ...] = ((0.2, 0.85), (0.8, 0.55))  # a share, and the darkest level beside it
    empty: float = 0.06  # levels between the darkest and the brightest spot of a frame that shows nothing
    face_burnt: float = 0.35  # share of every face
    subject_burnt: tuple[float, float] = (0.3, 0.45)  # shares of the frame and the subject; a white dress alone is fine
    washed_out: tuple[float, float, float] = (0.5, 0.6, 0.3)  # a share, the shadows' level and the darkest
