from pathlib import Path

from tests.support.photo_files import exif, jpeg, raf, scene, sensor, write
from tests.support.shoots import cullbridge, rows


def test_a_card_with_pairs_copies_clutter_and_a_bad_raw(tmp_path):
    for number in (1, 2):
        picture = jpeg(scene(number), exif=exif(fraction=str(number)))
        write(tmp_path / f"slot2/DSCF000{number}.JPG", picture)
        data = raf(picture, sensor(number))
        write(tmp_path / f"slot1/DSCF000{number}.RAF", data if number == 1 else data[:-5000])
    write(tmp_path / "backup/DSCF0002.JPG", picture)
    write(tmp_path / "slot1/._DSCF0001.RAF", b"resource fork")
    result = cullbridge("cull", "--json", "--workers", 1, tmp_path)
    found = {Path(row["path"]).relative_to(tmp_path.resolve()).as_posix(): row for row in rows(result)}
    assert result.returncode == 1
    assert "ends early" in found.pop("slot1/DSCF0002.RAF")["error"]
    assert {path: len(row["files"]) for path, row in found.items()} == {
        "slot1/DSCF0001.RAF": 2,
        "slot2/DSCF0002.JPG": 2,
    }
    assert all(Path(f"{file}.xmp").exists() for row in found.values() for file in row["files"])
    assert not (tmp_path / "slot1/DSCF0002.RAF.xmp").exists()
