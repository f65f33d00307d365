"""Stars, colour label and flag, apart from any editor's way of writing them."""

from dataclasses import dataclass

COLOURS = ("red", "yellow", "green", "blue", "purple")  # in darktable's numbering
PICK, REJECT = 1, -1


@dataclass(frozen=True)
class Marks:
    """None is no opinion. Zero stars, an empty label and a zero flag were cleared on purpose."""

    stars: int | None = None
    label: str | None = None  # one of COLOURS, or the text of a custom label
    flag: int | None = None

    def __bool__(self) -> bool:
        return (self.stars, self.label, self.flag) != (None, None, None)

    def over(self, other: "Marks") -> "Marks":
        """These marks, and the other's where these have no opinion."""
        return Marks(**vars(other) | {field: value for field, value in vars(self).items() if value is not None})


@dataclass(frozen=True)
class State:
    """What a photo's sidecars and its own metadata say of the photographer's work on it."""

    marks: Marks = Marks()  # their own, never our output
    corrected: bool = False  # they changed a mark since we wrote, or told us one
    edited: bool = False  # developed or exported
    culled: bool = False  # a sidecar holds a verdict of ours
    keywords: tuple[str, ...] = ()  # their own

    @property
    def settled(self) -> bool:
        return self.corrected or self.edited
