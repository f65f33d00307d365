from bridge.daemon.review.cache import PictureCache

PICTURE = bytes(98) + b"\xff\xd9"


def test_a_picture_is_made_once_and_again_if_its_file_was_cut_short(tmp_path):
    cache, made = PictureCache(tmp_path / "pictures"), []

    def make():
        made.append(1)
        return PICTURE

    assert cache.get("a", make) == cache.get("a", make) == PICTURE
    assert len(made) == 1
    (tmp_path / "pictures/a.jpg").write_bytes(PICTURE[:50])
    assert cache.get("a", make) == PICTURE


def test_it_stays_within_its_limit(tmp_path):
    cache = PictureCache(tmp_path, limit=1000)
    for number in range(40):
        cache.get(str(number), lambda: PICTURE)
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 1000
    assert (tmp_path / "39.jpg").exists()


def test_a_folder_that_cannot_be_written_still_gives_pictures(tmp_path):
    (tmp_path / "pictures").write_text("in the way")
    assert PictureCache(tmp_path / "pictures").get("a", lambda: PICTURE) == PICTURE
