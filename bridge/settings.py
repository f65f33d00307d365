"""The settings file. The packages below the pipeline declare their own sections."""

import difflib
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from bridge.culling.grouping.chapters import ChapterSettings
from bridge.culling.settings import CullSettings
from bridge.errors import CullbridgeError
from bridge.folders import settings_path
from bridge.sidecars.settings import SidecarSettings
from bridge.submodels.settings import AnalysisSettings

MAX_BYTES = 1 << 20


class DaemonSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    port: int = Field(default=8473, ge=0, le=65535)
    poll: bool = False  # look at every folder by polling, for a share that is not recognised as one


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    profile: str = "default"
    workers: int | None = Field(default=None, ge=1, le=256)
    analysis: AnalysisSettings = AnalysisSettings()
    culling: CullSettings = CullSettings()
    chapters: ChapterSettings = ChapterSettings()
    sidecars: SidecarSettings = SidecarSettings()
    daemon: DaemonSettings = DaemonSettings()
    ingest: dict[str, Any] = {}  # checked by bridge.transfer
    robot: dict[str, Any] = {}  # checked by the robot, so that no other verb loads it

    def with_sidecars(self, **changes: Any) -> "Settings":
        return self.model_copy(update={"sidecars": self.sidecars.model_copy(update=changes)})


def load(path: Path | None = None) -> Settings:
    path = path or settings_path()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CullbridgeError(f"{path} is over {MAX_BYTES >> 20} MB, too large for a settings file")
        return Settings.model_validate(_tidied(tomllib.loads(path.read_text("utf-8-sig"))))
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        raise CullbridgeError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise CullbridgeError(f"{path} is not UTF-8 text; save it again with the encoding UTF-8") from error
    except ValidationError as error:
        raise CullbridgeError(f"{path}: {'; '.join(map(_explained, error.errors()))}") from error
    except (ValueError, RecursionError) as error:
        hint = 'Each line is a [section] or a name = value, with text in straight "quotes"'
        raise CullbridgeError(f"{path}: {error}. {hint}") from error


def _tidied(table: dict[str, Any]) -> dict[str, Any]:
    """Names count the same in any letter case, and with hyphens for underscores."""
    tidy: dict[str, Any] = {}
    for name, value in table.items():
        key = name.lower().replace("-", "_")
        if key in tidy:
            raise ValueError(f"{key} is set twice")
        tidy[key] = _tidied(value) if isinstance(value, dict) else value
    return tidy


def _explained(error: ErrorDetails) -> str:
    name = ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{name} = {error['input']!r}: {error['msg'].removeprefix('Value error, ')}"
    names = list(_names(Settings().model_dump()))
    # The right name in the wrong section is the commonest slip.
    near = [known for known in names if known.endswith(f".{error['loc'][-1]}") or known == error["loc"][-1]]
    near = near or difflib.get_close_matches(name, names, n=1)
    return f"there is no setting {name}" + (f" (did you mean {near[0]}?)" if near else "")


def _names(table: dict[str, Any]) -> list[str]:
    inner = (f"{name}.{key}" for name, value in table.items() if isinstance(value, dict) for key in _names(value))
    return [*table, *inner]
