"""Who counts in a frame, and what their eyes are doing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PeopleRules:
    # Who counts.
    smallest: float = 0.45  # of the width of the largest face in focus; a smaller face is a bystander's
    out_of_plane: float = 2.5  # times the blur of the sharpest large face; a softer face is a bystander's
    large: float = 0.35  # of the largest width; a smaller sharp face behind soft ones is focus that missed
    never_out_of_plane: float = 0.8  # blur in thousandths of the long edge that is too little to set anyone aside
    edge: float = 0.02  # of the frame; someone whose face is centred nearer the edge was not aimed at
    speck: float = 0.02  # of the long edge; a smaller face counts only if the mask shows a body under it
    body: int = 40  # of 255; the mask's level from which it shows one
    close: float = 0.035  # of the long edge; one or two faces this wide are the subject, and no onlookers
    central: float = 0.35  # of the frame's width from its middle; further out they are onlookers all the same
    key_weight: float = 3.0  # how many other faces a key person's counts for

    # Their eyes.
    closed: float = 0.7  # the chance from which eyes are called closed
    open: float = 0.4  # and up to which they are called open; between the two they are unknown
    smeared: float = 4.0  # blur in hundredths of a face's width; more than this hides a blink
    blank_eyes: float = 1.5  # times the blur of the whole face, from which its eyes show nothing
    looking: float = 17.0  # degrees off the camera that still read as looking at it
    posing: float = 0.5  # the share of the people who look at the camera in a posed picture
    no_pose: float = 4.0  # log-odds short of a posed group from which three or more people are not posing after all
    leaping: float = 0.5  # of the height of a movement, from which a face is turned to the camera only by chance
    turned: tuple[float, float, float] = (24, -10, 35)  # yaw, pitch and roll in degrees past which a head is unposed
    profile: float = 45.0  # degrees of yaw past which a lowered lid looks like a closed one
    same_pose: tuple[float, float, float] = (10, 8, 12)  # degrees of yaw, pitch and roll within which a head is unmoved
    open_mouth: float = 0.27  # the gap between the lips over their width from which it is a laugh or a shout
    laughing: float = 0.7  # the chance of "happy" that makes an open mouth under narrowed eyes a laugh
    narrow: float = 0.25  # the gap between the lids over their width under which they are narrowed
