"""Digests of our own code and data. A cached result carries one, so it counts only while its maker is unchanged."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^ *from bridge\.?([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def code_digest(*modules: str) -> str:
    """Of these modules, and of all of ours that they import, directly or not."""
    seen: set[Path] = set()
    waiting = [path for module in modules for path in _files(module.removeprefix("bridge."))]
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen.add(path)
            waiting += _imported(path)
    return _digest(seen)


@cache
def data_digest(*patterns: str) -> str:
    """Of the files of these names among the models that ship with Cullbridge."""
    return _digest(path for pattern in patterns for path in Path(str(files("bridge.models"))).glob(pattern))


@cache
def _imported(path: Path) -> list[Path]:
    modules = set()
    for package, names in _IMPORT.findall(path.read_bytes()):
        modules |= {package, *(package + b"." + name for name in re.findall(rb"\b[a-z_0-9]+\b", names))}
    return [file for module in modules for file in _files(module.decode())]


@cache
def _files(module: str) -> list[Path]:
    """None for a name that is a function or a class."""
    path = _PACKAGE.joinpath(*module.split("."))
    return [file for file in (path.with_name(f"{path.name}.py"), path / "__init__.py") if file.is_file()]


def _digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(sorted(map(_file_digest, paths)))).hexdigest()[:12]


@cache
def _file_digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest()  # a cluster may mix systems
