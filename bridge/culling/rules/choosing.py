"""Which frames of a stack are kept, and which photos make a gallery."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChoiceRules:
    """Leads are in log-odds of the score. Twice the blur is about 1.5."""

    same_picture: float = 0.26  # a distance in looks; frames further apart are different pictures
    same_arrangement: tuple[float, float] = (0.3, 0.07)  # likewise for how people stand, in a still and a lively stack
    lively: float = 0.6  # the movement between two frames of a stack from which each instant of it is worth a look
    untimed_picture: float = 0.12  # the same for photos without times, which may be minutes apart
    same_head: float = 30.0  # degrees of yaw; a main face that turns further, as into a kiss, makes another picture
    behind: float = 0.5  # the lead from which one frame is better than another, and not just measured so
    long_series: int = 6  # frames; a stack has room for one more keeper for each so many
    confident: float = 0.65  # a face that is found with less confidence is not missed in other frames
    someone_else: float = 0.68  # the likeness in head and clothes under which two who pose are not one person
    smiling: float = 0.9  # the chance of "happy" that everyone must reach for a reason to say so
    worth_saying: float = 0.3  # the least that a trait must add to a lead to be given as its reason
    plain: float = 0.5  # and how far from ordinary it must be, in its own units, for the reason to be plain to see


@dataclass(frozen=True)
class GalleryRules:
    """What a photo adds to a gallery, in points."""

    highlights: float = 0.15  # the share of the keepers that are highlights
    quality: float = 1.5  # for each log-odds of its score
    best_quality: float = 3.0  # above it, one photo is as good as another and variety decides
    maybe: float = 2.0  # taken off a photo that has a fault; the only photo of a key moment or person outweighs it
    moment: tuple[float, float, float] = (1.0, 3.5, 8.0)  # for the first sure photo of a moment of weight 1, 2 and 3
    least_left: float = 0.5  # the least share of that which is left for the next one; more if it is much shot
    much_shot: float = 12.0  # photos of a moment or a part of the day at which half its worth is left
    recurring: float = 5.0  # for a key moment that comes again in another part of the day, as a kiss does
    effort: float = 0.5  # for each doubling of the frames like it: what a photographer shoots again and again matters
    peak: float = 2.0  # for the height of a movement
    chapter: float = 3.0  # for the first photo of a part of the day; later ones share it by the part's size
    main_people: float = 2.0  # for every photo of the people whom the day is about
    key_person: float = 40.0  # for the first photo of a key person, which comes before everything else
    regular: float = 9.0  # for the first photo of someone who is in `regular_photos` or more
    regular_photos: int = 5
    guest: float = 1.0  # for the first photo of anyone else
    person_left: float = 0.05  # the share of that which is left for their next one
    repeat: float = 9.0  # taken off a photo that shows just what a chosen one shows
    alike: tuple[float, float] = (0.3, 1.0)  # the likeness from which a photo begins to repeat one, and does so fully
    same_setup: float = 0.65  # the likeness that being taken within a moment of each other adds
    setup: float = 25.0  # seconds over which that fades: a photographer works one pose for about so long
    unknown_pause: float = 40.0  # seconds assumed between photos without times, which are mostly a selection already
    shared_look: float = 0.7  # the share of the shoot's average look that is taken out, as it tells no two apart
    most_turns: int = 2500  # a larger gallery is nearly everything, and the rest follow by their worth at that point
