"""The list of weights that are downloaded, and the folder of the models that ship with Cullbridge."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from bridge.folders import weights_folder

SHIPPED = Path(str(files("bridge.models")))


@dataclass(frozen=True)
class Weights:
    name: str
    title: str
    file: str
    sha256: str
    graph: str = ""
    url: str = ""
    wheel: str = ""
    member: str = ""
    range: tuple[int, int] | None = None
    shared: bool = False
    plan: str = ""
    download_sha256: str = ""

    @property
    def path(self) -> Path:
        return weights_folder() / self.file

    @property
    def source(self) -> str:
        if self.url.endswith(".bz2"):
            return f"the file packed in {self.url}"
        return self.url or f"{self.member} in the wheel {self.wheel}"


@cache
def manifest() -> dict[str, Weights]:
    entries = tomllib.loads((SHIPPED / "manifest.toml").read_text(encoding="utf-8"))
    return {name: Weights(name, **entry) for name, entry in entries.items()}
