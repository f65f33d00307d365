"""What the photographer asks of a cull."""

import math
from dataclasses import dataclass, replace

from bridge.errors import CullbridgeError
from bridge.store.notes import ShootNotes


@dataclass(frozen=True)
class Keep:
    """How many to keep. No amount asks for no quota: every photo on its merits."""

    amount: float | None
    percent: bool = False

    @classmethod
    def parse(cls, text: str) -> "Keep":
        text = text.strip().lower()
        if text == "auto":
            return cls(None)
        try:
            keep = cls(float(text[:-1].replace(",", ".")), True) if text.endswith("%") else cls(int(text))
            if keep.amount is not None and 0 <= keep.amount <= (100 if keep.percent else math.inf):
                return keep
        except ValueError:
            pass
        raise CullbridgeError(f"cannot keep {text!r}: give a number of photos, a share from 0% to 100%, or auto")

    def of(self, photos: int) -> int | None:
        if self.amount is None:
            return None
        if not self.percent:
            return int(min(self.amount, photos))
        return max(int(self.amount > 0), math.floor(photos * self.amount / 100 + 0.5))


@dataclass(frozen=True)
class CullOptions:
    """`keep`, `profile` and `editor` are stored with each shoot. None goes on with what is stored."""

    dry_run: bool = False
    recull: bool = False  # also judge again the photos that were reviewed, edited or exported
    keep: Keep | None = None
    profile: str | None = None  # "" for the one in the settings
    editor: str | None = None  # likewise

    def over(self, stored: ShootNotes) -> ShootNotes:
        """The shoot's profile and editor after this cull."""
        given = {"profile": self.profile, "editor": self.editor}
        return replace(stored, **{name: value or None for name, value in given.items() if value is not None})
