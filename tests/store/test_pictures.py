from bridge.store.pictures import PictureCache

PICTURE = bytes(98) + b"\xff\xd9"


def test_a_picture_is_kept_unless_its_file_was_cut_short(tmp_path):
    cache = PictureCache(tmp_path / "pictures")
    cache.put("a", PICTURE)
    assert cache.get("a") == PICTURE
    (tmp_path / "pictures/a.jpg").write_bytes(PICTURE[:50])
    assert cache.get("a") is None


def test_it_stays_within_its_limit(tmp_path):
    cache = PictureCache(tmp_path, limit=1000)
    for number in range(40):
        cache.put(str(number), PICTURE)
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 1000
    assert cache.get("39") == PICTURE


def test_a_folder_that_cannot_be_written_is_only_a_miss(tmp_path):
    (tmp_path / "pictures").write_text("in the way")
    cache = PictureCache(tmp_path / "pictures")
    cache.put("a", PICTURE)
    assert cache.get("a") is None
