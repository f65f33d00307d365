"""Which frames of a stack are kept."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChoiceRules:
    same_picture: float = 0.2  # a distance in looks; frames further apart are different pictures
