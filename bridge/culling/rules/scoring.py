"""How measurements become traits. A trait is 0 for an ordinary good photo, and 1 is a difference that shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    ordinary: float
    unit: float

    def of(self, value: float) -> float:
        return (value - self.ordinary) / self.unit

    def above(self, value: float) -> float:
        """For a fault, of which less than the ordinary amount is no merit. NaN stays NaN."""
        return max(self.of(value), 0.0)


@dataclass(frozen=True)
class TraitRules:
    # Blur is in thousandths of the long edge.
    sharp: float = 0.36  # an ordinary good frame
    flat: float = 0.35  # below it, two frames' readings differ more than the eye can see
    unseen: float = 1.1  # likewise for a small file, in the least blur that its pixels can show
    ruined: float = 1.5  # doublings past which more blur matters less and less
    slight: float = 0.6  # doublings of blur up to which a face alone may not show it
    noise: Scale = Scale(1, 3.5)  # in levels of 255

    murkier: float = 0.2  # doublings of blur or noise past which a frame's faces no longer compare with its rivals'
    clipping: float = 0.3  # likewise in stops of burnt highlights

    hidden_face: float = 0.5  # for any face that a pose has lost; the share of its faces that are lost is added
    chance_face: float = 0.4  # of a hidden face in a pose, which is what one costs in a crowd or an embrace
    excused_blink: tuple[float, float] = (0.4, 0.9)  # what excused closed eyes weigh in a candid and in a posed series
    other_blink: float = 0.6  # and on someone who stands beside the key people
    narrowed: Scale = Scale(0.2, 1 / 3)  # of a person's widest opening; light or a smile takes a fifth away
    gaze: float = 20.0  # degrees past looking at the camera that are fully looking away
    all_aside: float = 0.6  # the share of that which is forgiven when everyone looks aside, as it is then meant
    eye_contact: float = 0.2  # the merit of everyone looking at the camera
    smile: Scale = Scale(0, 3)  # the log-odds of "happy", which tell a broad smile from a slight one
    happy: tuple[float, float] = (0.05, 0.998)  # the chances beyond which a face is no more serious, or no happier
    candid_smile: float = 0.5  # what a smile weighs when nobody is posing; a serious face then costs nothing
    face_quality: Scale = Scale(0.3, 0.5)
    face_layout: Scale = Scale(0.4, 0.5)
    face_cut: Scale = Scale(0, 1 / 3)  # the share of a face outside the frame
    crown: float = 0.3  # the hair above a face's box, in its heights
    close_up: float = 0.3  # of the frame's height; a larger face may be cropped at the crown on purpose

    # Levels run from 0 to 1.
    full_range: float = 0.85  # the brightest level of a picture that is not dark
    burnt: Scale = Scale(0, 0.25)  # the share of the faces or the subject that is white
    burnt_subject: float = 0.1  # the share of a subject that may be white, as a dress or a cake is
    burnt_frame: float = 0.4  # and of the whole frame, as a sky is
    readable_light: float = 0.025  # of the long edge; in a smaller face, eyes and skin run together
    backlit: float = 0.45  # a face's highlights over the frame's; dark skin in the same light stays above this
    harsh: Scale = Scale(0.25, 0.15)  # from the middle to the highlights of a face, as in patches of sun
    veil: Scale = Scale(0.4, 0.2)  # the darkest level in a face, which flare lifts
    same_exposure: tuple[float, float] = (0.15, 0.25)  # stops under and over a stack's best frame that do not show
    ideal_levels: tuple[float, float] = (0.92, 0.45)  # the brightest and the middle level of a stack's best frame
    exposure_costs: tuple[float, float] = (7.0, 0.1)  # in stops: for an all-white frame, and a doubling of the middle
    full_level: float = 0.995  # from which a colour channel is clipped
    hidden_stops: float = 0.25  # for each of the middle, the highlights and the brightest level that is so
    burning: Scale = Scale(-0.04, 0.1)  # the further share that is white, by which a lighter frame counts in full
    most_lifted: float = 0.3  # the least that a dark frame's brightest level counts as, when its noise is scaled up

    small_people: float = 0.025  # of the frame; each halving below it makes them harder to make out
    body: tuple[float, float] = (1.8, 9.0)  # how far a body reaches beside and below its face, in the face's size
    blocked: Scale = Scale(0.03, 0.1)  # of the frame, by which faceless people in front outweigh those whose face shows
    most_blocked: float = 1.5  # a back that fills the frame is no worse than one that hides the people

    # Matters of taste, centred on the sets that the built-in weights were fitted on.
    closeness: Scale = Scale(0.5, 0.2)  # the root of the subject's share of the frame
    subject_cut: Scale = Scale(0.15, 0.5)
    centred: Scale = Scale(0.8, 0.12)
    thirds: Scale = Scale(0.3, 0.3)
    balance: Scale = Scale(0.65, 0.3)
    brightness: Scale = Scale(0.48, 0.15)
    contrast: Scale = Scale(0.5, 0.12)
    saturation: Scale = Scale(0.25, 0.13)
    warmth: Scale = Scale(0.1, 0.12)
    harmony: Scale = Scale(0.25, -0.12)  # the angle between the red and the blue plane
    texture: Scale = Scale(0.585, 0.15)  # in doublings
