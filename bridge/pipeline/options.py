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
    each: bool = False  # that many of each person

    @classmethod
    def parse(cls, text: str) -> "Keep":
        text = text.strip().lower()
        if text == "auto":
            return cls(None)
        try:
            if text.endswith("%"):
                keep = cls(float(text[:-1].replace(",", ".")), percent=True)
            else:
                keep = cls(int(text.removesuffix("/person")), each=text.endswith("/person"))
            if keep.amount is not None and 0 <= keep.amount <= (100 if keep.percent else math.inf):
                return keep
        except ValueError:
            pass
        raise CullbridgeError(f"cannot keep {text!r}: give a number, a share from 0% to 100%, N/person, or auto")

    def of(self, photos: int) -> int | None:
        if self.amount is None or self.each:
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
    one_shoot: bool = False  # all the photos are one job, however long the pauses

    def over(self, stored: ShootNotes) -> ShootNotes:
        """What is stored with a shoot after this cull, but for the number of its keepers."""
        if self.profile is not None:
            stored = replace(stored, profile=self.profile or None)
        if self.editor is not None:
            stored = replace(stored, editor=self.editor or None)
        if self.keep:
            stored = replace(stored, each=int(self.keep.amount or 0) if self.keep.each else None)
        return stored
