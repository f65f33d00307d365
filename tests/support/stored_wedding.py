"""A wedding of tiny RAW+JPEG pairs that is stored as culled, without any analysis."""

from pathlib import Path

from bridge.culling.verdict import Tier, Verdict
from bridge.photos.scan import present
from bridge.pipeline.scan import gather
from bridge.pipeline.session import Session
from bridge.store.photos import Photo
from tests.support.photo_files import exif, jpeg, raf, scene, sensor, write
from tests.support.sidecars import packet


def wedding(session: Session, folder: Path, count: int) -> None:
    camera = packet('xmp:Rating="0"').encode()
    for number in range(count):
        taken = exif(f"2026:06:06 {10 + number // 3600}:{number // 60 % 60:02}:{number % 60:02}")
        picture = jpeg(scene(number, (96, 64)), exif=taken, xmp=camera)
        write(folder / f"DSCF{number:04}.JPG", picture)
        write(folder / f"DSCF{number:04}.RAF", raf(picture, sensor(number, 500)))
    captures, _ = gather(session, present(folder.iterdir()))
    assert len(captures) == count
    verdicts = (Verdict(one.id, Tier.KEEP, 0.8, one.id, 1, 1, ["sharpest of 4"]) for one in captures)
    session.store.photos.put([Photo(one, "day", verdict) for one, verdict in zip(captures, verdicts, strict=True)])
