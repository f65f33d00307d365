"""The [robot] section of the settings file. Lengths are in metres; the defaults are the paper's, where it gives one."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bridge.capture.tether import MAX_BURST
from bridge.errors import CullbridgeError
from bridge.folders import settings_path

Positive = Annotated[float, Field(gt=0)]
Count = Annotated[int, Field(ge=1, le=1000)]
Angle = Annotated[float, Field(gt=0, le=170)]
Percent = Annotated[float, Field(ge=0, le=100)]
Hsv = tuple[Annotated[float, Field(ge=0, le=360)], Percent, Percent]


class RobotSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    tape_from: Hsv = (40, 45, 35)  # yellow; a hue range may pass through 0, as red's does
    tape_to: Hsv = (70, 100, 100)
    slice_top: float = Field(default=0.75, ge=0, lt=1)
    slice_rows: Count = 20
    speed: float = Field(default=0.4, gt=0, le=1.6)
    steering: Positive = 1.5  # radians a second when the line is at the picture's edge

    stop_points: Count = 10
    stop_side: Positive = 0.5
    stop_ahead: Positive = 2.0
    stop_frames: Count = 4
    stop_window: Count = 5
    stop_seconds: float = Field(default=2.0, ge=0)
    turn_ahead: Positive = 0.5  # the zone while it turns on the spot, when the people it shoots are in front of it
    footprint_side: float = Field(default=0.2, ge=0)
    footprint_ahead: float = Field(default=0.25, ge=0)
    depth_height: Positive = 0.4
    stale_seconds: Positive = 0.5

    smallest_face: float = Field(default=0.08, ge=0, lt=1)  # of a camera's height
    vote_frames: Count = 7
    vote_window: Count = 10
    side_degrees: Angle = 130
    front_degrees: Angle = 40
    turn_degrees_a_second: float = Field(default=60, gt=0, le=180)
    burst_frames: int = Field(default=20, ge=1, le=MAX_BURST)
    burst_rate: Positive = 4  # frames a second
    pause_seconds: float = Field(default=5, ge=0)  # of driving after a burst, before the next

    @model_validator(mode="after")
    def _can_happen(self) -> Self:
        for less, more in (
            ("stop_frames", "stop_window"),
            ("vote_frames", "vote_window"),
            ("footprint_ahead", "stop_ahead"),
            ("footprint_ahead", "turn_ahead"),
        ):
            if getattr(self, less) > getattr(self, more):
                raise ValueError(f"{less} cannot be more than {more}")
        return self


def checked(section: dict[str, Any]) -> RobotSettings:
    try:
        return RobotSettings.model_validate(section)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, ("robot", *first["loc"])))
        cause = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise CullbridgeError(f"{settings_path()}: {name}: {cause.removeprefix('Value error, ')}") from error
