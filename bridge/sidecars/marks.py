"""Stars, colour label and flag, apart from any editor's way of writing them."""

from dataclasses import dataclass, replace

COLOURS = ("red", "yellow", "green", "blue", "purple")  # in darktable's numbering
PICK, REJECT = 1, -1
FIELDS = ("stars", "label", "flag")

Mark = int | str  # stars (-1 is rejected), a label or a flag; falsy when there is none


def field_for(mark: Mark | None, held_in: str) -> str:
    """A reject is a flag, also where darktable or Bridge keeps it in the rating."""
    return "flag" if mark == REJECT else held_in


@dataclass(frozen=True)
class Marks:
    """None is no opinion. Zero stars, an empty label and a zero flag were cleared on purpose."""

    stars: int | None = None
    label: str | None = None  # one of COLOURS, or the text of a custom label
    flag: int | None = None

    def __bool__(self) -> bool:
        return (self.stars, self.label, self.flag) != (None, None, None)

    def given(self) -> list[tuple[str, Mark]]:
        """Each opinion, with its field."""
        return [(name, value) for name, value in vars(self).items() if value is not None]

    def over(self, other: "Marks") -> "Marks":
        """These marks, and the other's where these have no opinion."""
        return Marks(
            other.stars if self.stars is None else self.stars,
            other.label if self.label is None else self.label,
            other.flag if self.flag is None else self.flag,
        )


@dataclass(frozen=True)
class PluginReport:
    """Marks that a plugin saw in its editor's catalog. It polls, so it knows only roughly when they were given."""

    marks: Marks
    doubtful: bool = False  # they teach nothing
    after: int = 0  # the time of the last choice that the catalog had taken over, in milliseconds since 1970
    before: int | None = None  # when the plugin noticed them; None for just now


@dataclass(frozen=True)
class State:
    """The photographer's work on a photo."""

    marks: Marks = Marks()  # their last choices, never our output
    corrected: bool = False  # they surely changed a mark since we wrote, or told us one
    edited: bool = False  # developed or exported
    culled: bool = False  # a sidecar shows a verdict of ours
    decided: bool = False  # their stars are from the review page
    unproven: bool = False  # their reject flag may be an earlier photo's
    critiqued: bool = False  # release 0.2 embedded its verdict in the photo, which only `--embed` may change
    doubtful: tuple[str, ...] = ()  # the fields of `marks` that an editor may only have repeated from us

    @property
    def settled(self) -> bool:
        return self.corrected or self.edited or bool(self.doubtful)

    @property
    def certain(self) -> Marks:
        """The marks that taste may learn from."""
        return replace(self.marks, **dict.fromkeys(self.doubtful))
