"""What a verdict looks like in an editor."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from bridge.culling.verdict import Bucket, Tier, Verdict
from bridge.sidecars.marks import PICK, REJECT, Marks


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Editor = Annotated[Literal["both", "lightroom", "darktable"], BeforeValidator(_lower)]
Colour = Annotated[Literal["red", "yellow", "green", "blue", "purple", "none"], BeforeValidator(_lower)]
StarCount = Annotated[int, Field(ge=0, le=5)]
LabelName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Stars(_Table):
    outstanding: StarCount = 5
    keep: StarCount = 4
    likely: StarCount = 3
    unlikely: StarCount = 2  # spares
    reject: StarCount = 1


class Labels(_Table):
    keep: Colour = "green"
    maybe: Colour = "yellow"
    spare: Colour = "none"
    reject: Colour = "red"


class LabelNames(_Table):
    """The text that Lightroom's active label set has for each colour."""

    red: LabelName = "Red"
    yellow: LabelName = "Yellow"
    green: LabelName = "Green"
    blue: LabelName = "Blue"
    purple: LabelName = "Purple"


class SidecarSettings(_Table):
    editor: Editor = "both"
    embed: bool = False  # also write inside JPEG, TIFF, DNG and HEIC files
    flags: bool = False  # keepers are picked and rejects are flagged as rejected
    keywords: bool = False  # Cullbridge|Keep, Cullbridge|Maybe or Cullbridge|Reject
    stars: Stars = Stars()
    labels: Labels = Labels()
    label_names: LabelNames = LabelNames()

    def marks(self, verdict: Verdict | Tier, spare: bool = False) -> Marks:
        """The marks that show a verdict, or a tier."""
        tier, spare = (verdict, spare) if isinstance(verdict, Tier) else (verdict.tier, verdict.spare)
        label = self.labels.spare if spare and tier.bucket is Bucket.MAYBE else getattr(self.labels, tier.bucket)
        flag = {Bucket.KEEP: PICK, Bucket.REJECT: REJECT}.get(tier.bucket) if self.flags else None
        return Marks(getattr(self.stars, tier), None if label == "none" else label, flag)
