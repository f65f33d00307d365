"""A photo keeps its id under a new name."""

from bridge.photos.scan import present
from bridge.pipeline.scan import gather
from tests.support.photo_files import exif, jpeg, raf, scene, sensor, write


def test_a_jpeg_renamed_to_the_stem_of_a_deleted_raw_of_its_second_stays_itself(session, tmp_path):
    pictures = [jpeg(scene(seed, (96, 64)), exif=exif(fraction=None)) for seed in (1, 2)]
    raw, other = write(tmp_path / "a.RAF", raf(pictures[0], sensor(1, 500))), write(tmp_path / "b.JPG", pictures[1])
    ids = {capture.path: capture.id for capture in gather(session, present([raw, other]))[0]}
    assert len(set(ids.values())) == 2
    session.store.files.assign(ids)
    raw.unlink()
    (renamed,), _ = gather(session, present([other.rename(tmp_path / "a.JPG")]))
    assert renamed.id == ids[str(other)]
