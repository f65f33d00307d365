"""Small shoots, in folders whose names would break careless quoting."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

from PIL import Image, ImageFilter

from bridge.culling.verdict import Tier
from bridge.sidecars.marks import COLOURS
from bridge.sidecars.settings import SidecarSettings
from bridge.sidecars.writer import Writer
from tests.support import needs
from tests.support.sidecars import applied, photo, stored, values, verdict

AWKWARD = """Ann & Bo's "day" $(touch x) 100%d 婚礼"""
SCENES = ("2008_002470", "2008_001322", "2007_007763", "2008_004176", "2008_002079", "2009_004587")

# Two keepers and two others in one stack, and a reject alone.
PLAN = {
    "a": (Tier.LIKELY, "one", 3),
    "b": (Tier.OUTSTANDING, "one", 1),
    "c": (Tier.REJECT, "one", 4),
    "d": (Tier.KEEP, "one", 2),
    "e": (Tier.REJECT, "two", 1),
}
_JOURNALS = {}  # by leading file, as the store would keep them


def plan_files(folder):
    """Files by stem, of which b is a RAW+JPEG pair."""
    files = {stem: [photo(folder / f"{stem}.jpg")] for stem in PLAN}
    files["b"].insert(0, photo(folder / "b.dng"))
    return files


def write_verdict(files, tier, stack, rank, settings=None, moments=(), **options):
    """Stack ids differ from folder to folder, as real ones do."""
    name, place = files[0].stem, files[0].parent.parent.name
    said = verdict(tier, place + name, place + stack, rank, 4, ["eyes closed, second from left", "softer than <b>"])
    said = replace(said, spare=tier is Tier.UNLIKELY, moments=list(moments))
    with Writer(SidecarSettings(**settings or {})) as writer:
        done = applied(writer, writer.plan(files, said, _JOURNALS.get(files[0]), **options))
    assert not done.problems
    _JOURNALS[files[0]] = stored(done.stored_journal)
    return said


def write_plan(files, settings=None, **options):
    for stem, place in PLAN.items():
        write_verdict(files[stem], *place, settings, **options)


def saved(sidecar, name):
    """Its values of this name, or none while darktable, which writes in place, is in the middle of it."""
    try:
        return values(sidecar, name)
    except (FileNotFoundError, ParseError):
        return []


def sidecar_marks(paths, spelt=str):
    def marks(sidecar):
        label = "".join(COLOURS[int(number)] for number in values(sidecar, "colorlabels"))
        return int(values(sidecar, "Rating")[0]), spelt(label)

    return {path.name: marks(Path(f"{path}.xmp")) for path in paths}


def frame(path, scene, second, blur=0):
    """A real photo, taken at this second of its scene's own minute."""
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.open(needs.shared(f"photos/groups/{SCENES[scene]}.jpg")).convert("RGB")
    exif = Image.Exif()
    exif[0x0110] = "Test camera"
    exif.get_ifd(0x8769)[0x9003] = f"2024:06:01 12:{scene * 10:02}:{second:02}"
    picture = picture.crop((second, 0, picture.width - 20 + second, picture.height))
    picture.filter(ImageFilter.GaussianBlur(blur)).save(path, quality=92, exif=exif)
    return path


def series(folder, scene):
    """A blurred frame, a sharp one and a blurred one."""
    return [frame(folder / f"s{scene} '{second}.jpg", scene, second, blur) for second, blur in enumerate((5, 0, 6))]
