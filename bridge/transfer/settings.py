"""The [ingest] section of the settings."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bridge.errors import CullbridgeError
from bridge.settings import Settings


class IngestSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    rename: str = ""  # the name template; empty keeps the camera's names
    creator: str = Field(default="", max_length=1000)
    copyright: str = Field(default="", max_length=1000)
    card_folders: list[Path] = []  # where cards are mounted, if the system's usual places do not show them


def ingest_settings(settings: Settings) -> IngestSettings:
    try:
        return IngestSettings.model_validate(settings.ingest)
    except ValidationError as error:
        faults = (f"ingest.{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        known = ", ".join(IngestSettings.model_fields)
        raise CullbridgeError(f"in the settings, {'; '.join(faults)}. That section takes {known}") from error
