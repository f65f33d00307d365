import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import CullbridgeError
from bridge.settings import Settings, load

CLEAN = 'workers = 3\n[sidecars]\neditor = "darktable"\n[sidecars.label_names]\ngreen = "Grün"\n'


def loaded(folder, data):
    (folder / "settings.toml").write_bytes(data if isinstance(data, bytes) else data.encode())
    return load(folder / "settings.toml")


def test_no_file_gives_the_defaults():
    assert load() == Settings()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("sidecars", "Sidecars").replace("darktable", "Darktable").replace("workers", "WORKERS"),
        CLEAN.replace("label_names", "label-names").replace("3", '"3"'),
    ],
)
def test_the_ways_people_save_it_read_the_same(tmp_path, saved):
    settings = loaded(tmp_path, saved)
    assert settings == loaded(tmp_path, CLEAN)
    assert (settings.workers, settings.sidecars.label_names.green) == (3, "Grün")


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        ("profile = “mine”", "line 1.*straight"),
        ('editor = "both"', "did you mean sidecars.editor"),
        ("[sidecars]\nflag = true", "did you mean sidecars.flags"),
        ("[sidecars.stars]\nkeep = 6", "sidecars.stars.keep = 6"),
        ("workers = 1\nWorkers = 2", "workers is set twice"),
        pytest.param("a = " + "[" * 100_000, "settings.toml", id="nested"),
        pytest.param("#" * (2 << 20), "too large", id="huge"),
    ],
)
def test_a_mistake_is_named(tmp_path, saved, said):
    with pytest.raises(CullbridgeError, match=said):
        loaded(tmp_path, saved)


@given(st.integers(0, len(CLEAN)), st.binary(max_size=4))
def test_any_damage_gives_settings_or_a_message(tmp_path, place, noise):
    try:
        assert isinstance(loaded(tmp_path, CLEAN.encode()[:place] + noise + CLEAN.encode()[place + 1 :]), Settings)
    except CullbridgeError as error:
        assert "settings.toml" in str(error)
