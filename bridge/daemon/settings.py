"""The [daemon] section of the settings file."""

from pydantic import BaseModel, ConfigDict, Field


class DaemonSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    port: int = Field(default=8473, ge=0, le=65535)
    poll: bool = False  # look at every folder by polling, for a share that is not recognised as one
