"""When two faces anywhere in a shoot are one person, and who the main people are."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RecognitionRules:
    # A face is clear, so that it can start a new person, when it is within all of these. Beyond them the recogniser
    # finds strangers alike.
    clear_width: float = 32.0  # pixels
    clear_turn: tuple[float, float] = (40.0, 35.0)  # degrees of yaw and of pitch
    clear_fit: float = 6.0  # the landmark model's logit
    clear_blur: float = 3.0  # hundredths of its width
    full_width: float = 100.0  # pixels; the recogniser sees no more of a larger face
    nearly_best: float = 0.8  # of a person's best view; this is good enough, and lets people share one frame
    # The likeness of head and clothes from which a clear and an unclear face take the identity of a view. The first is
    # strict, since the next pupil sits in the same place and wears the same uniform.
    follows: tuple[float, float] = (0.9, 0.6)

    same_person: float = 0.535  # the average distance of two groups' vectors; chosen on half of LFW's people

    # An unclear face joins whoever is likeliest, given how often each appears and how many strangers the shoot has.
    clothes: float = 0.1  # the distance that a whole unit of likeness in head and clothes is worth
    odds_step: float = 0.045  # the distance over which the odds fall by a factor of e
    stranger: tuple[float, float] = (0.59, 0.5)  # where someone new is as likely: for a subject, and for a bystander
    likely: float = 0.6  # the chance from which it joins

    # The main people stand out from the rest by the number of stacks that they count in.
    most_main: int = 6
    main_lead: float = 1.4  # times the next person's
    main_of_first: float = 0.45  # of the first person's
    main_share: float = 0.1  # of the stacks that show people
    main_least: int = 4  # stacks
