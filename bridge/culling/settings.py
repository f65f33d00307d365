"""The photographer's settings for stacks and buckets."""

from pydantic import BaseModel, ConfigDict, Field


class CullSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    # How unlike two frames may be and still share a stack. Less makes smaller stacks.
    stack_reach: float = Field(default=0.49, ge=0, le=1)
