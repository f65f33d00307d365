"""Which frames are compared at 100%, and which differences there count."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FullFocusRules:
    second: float = 0.8  # in log odds behind the best frame; further back, sharper eyes would not make up for it
    others: float = 0.15  # likewise for later frames, which compete only in a near tie: each costs half a decoding
    most: int = 3  # frames of one stack
    least_gain: float = 1.3  # times the pixels across that the first look had; with fewer there is nothing new to see
    sharp: float = 0.75  # pixels of blur; below this, eyes differ by their lashes and catchlights and not by focus
    noise: float = 0.2  # doublings by which two equally sharp frames of one face can differ
    same_turn: float = 20.0  # degrees; a head that has turned further shows other edges
    same_lids: float = 0.6  # in the chance of shut eyes; so do eyes that have closed
