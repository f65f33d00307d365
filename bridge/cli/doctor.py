"""`cullbridge doctor`."""

import platform
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from typing import Annotated

import typer

from bridge import folders, settings
from bridge.cli.output import say
from bridge.editors import install, presence
from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.store.errors import describe
from bridge.store.store import Store
from bridge.workers.pool import WorkerPool, default_count

OK, ABSENT, PROBLEM = "ok", "missing", "PROBLEM"
Finding = tuple[str, str]

# The extra, a module that it brings, and what it is for.
EXTRAS = (
    ("tether", "gphoto2", "driving a camera"),
    ("cluster", "distributed", "--cluster"),
    ("robot", "mujoco", "the robot simulator"),
    ("papers", "dlib", "the papers' face stack"),
    ("train", "timm", "training the models"),
)


def run(
    download: Annotated[bool, typer.Option("--download", help="Fetch the weights now, to cull offline later.")] = False,
) -> None:
    """Say what is present, what is missing and how to get it. A damaged database is rebuilt."""
    say(f"Cullbridge {version('cullbridge')}, Python {platform.python_version()}, {platform.platform(terse=True)}")
    checks: dict[str, Callable[[], Iterator[Finding]]] = {
        "Settings": _settings,
        "Database": _database,
        "Model weights": lambda: _weights(download),
        "Workers": _workers,
        "Plugins": plugins,
        "Optional": _optional,
    }
    problems = 0
    for title, check in checks.items():
        say(title)
        try:
            findings = list(check())
        except (CullbridgeError, OSError, sqlite3.Error) as error:
            findings = [(PROBLEM, describe(error))]
        for state, text in findings:
            say(f"  {state:8} {text}")
            problems += state == PROBLEM
    raise typer.Exit(1 if problems else 0)


def _settings() -> Iterator[Finding]:
    settings.load()
    path = folders.settings_path()
    yield OK, str(path) if path.exists() else f"the defaults; to change one, create {path}"


def _database() -> Iterator[Finding]:
    with Store() as store:
        store.repair()
        path = store.database.path
    yield OK, f"{path}, {path.stat().st_size / 1e6:,.0f} MB; {shutil.disk_usage(path.parent).free / 1e9:,.1f} GB free"


def _weights(download: bool) -> Iterator[Finding]:
    needed = {name for submodel in settings.load().analysis.submodels() for name in submodel.weights}
    if download:
        weights.ensure(needed)
    yield OK, f"kept in {folders.weights_folder()}"
    for file, state in weights.status():
        if state is weights.Condition.PRESENT:
            yield OK, file.title
        elif file.name in needed:
            remedy = f"the next cull or `cullbridge doctor --download` fetches {file.source}"
            yield ABSENT if state is weights.Condition.MISSING else PROBLEM, f"{file.title} is {state}; {remedy}"
        else:
            yield ABSENT, f"{file.title} is {state}; culling does not need it, and it is fetched on first use"


def _workers() -> Iterator[Finding]:
    with WorkerPool(1) as pool:
        runtimes = pool.submit(_load_runtimes).result()
    yield OK, f"{settings.load().workers or default_count()}, with {runtimes}"


def _load_runtimes() -> str:
    try:
        import ai_edge_litert.interpreter  # noqa: F401
        import onnxruntime

        import bridge.photos.decode  # noqa: F401
    except ImportError as error:
        raise CullbridgeError(f"a library does not load ({error}); install Cullbridge again") from None
    return f"ONNX Runtime {onnxruntime.__version__} and LiteRT {version('ai-edge-litert')}"


def plugins() -> Iterator[Finding]:
    for editor, name in ((presence.Editor.LIGHTROOM, "Lightroom Classic"), (presence.Editor.DARKTABLE, "darktable")):
        command = f"`cullbridge plugin install {editor}`"
        found, heard = install.inspect(editor), presence.last_heard(editor)
        if not found:
            yield ABSENT, f"{name}: not installed; if you use it, run {command}"
            continue
        folder, is_current = found
        if not is_current:
            yield PROBLEM, f"{name}: the plugin in {folder} is out of date or cannot load; run {command}"
        elif heard:
            yield OK, f"{name}: installed in {folder}; last heard from on {heard[0]:%Y-%m-%d %H:%M}, version {heard[1]}"
        else:
            yield ABSENT, f"{name}: installed in {folder}, but not heard from yet; restart {name}"


def _optional() -> Iterator[Finding]:
    if shutil.which("exiftool"):
        yield OK, "ExifTool, for --embed"
    else:
        yield ABSENT, "ExifTool, for --embed only; get it from https://exiftool.org"
    for extra, module, purpose in EXTRAS:
        if find_spec(module):
            yield OK, f"the extra `{extra}`, for {purpose}"
        else:
            yield ABSENT, f"for {purpose} only; install Cullbridge with the extra `{extra}`"
