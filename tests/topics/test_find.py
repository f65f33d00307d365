import pytest

from bridge.folders import settings_path
from tests.support.daemon import serve, until
from tests.support.shoots import SCENES, cullbridge, frame, rows, shoot, snapshot


@pytest.fixture
def folder(tmp_path):
    return shoot(tmp_path.resolve() / "shoot", SCENES, frames=2)


def find(*arguments):
    return cullbridge("find", "--workers", 1, *arguments)


def scenes(photos):
    return [next(scene for scene in SCENES if scene in photo["path"][-16:]) for photo in photos]


def test_the_command_lists_matches_best_first_and_writes_nothing(folder):
    before = snapshot(folder)
    found = rows(find(folder, "A cat!", "--json"))
    assert scenes(found) == ["chelsea"] * 2 and [row["rank"] for row in found] == [1, 2]
    assert {"files", "bucket", "score", "stack", "reasons", "faces"} <= found[0].keys()
    found = rows(find(folder, "a cup of coffee", "--json", "--count", 3))
    assert scenes(found)[:2] == ["coffee"] * 2 and found[1]["match"] > found[2]["match"]
    assert "No photo clearly matches" in find(folder, "a snowman on a bicycle").stdout
    assert snapshot(folder) == before


def test_no_words_or_no_scene_model_is_a_message(folder):
    result = find(folder, " ?! ")
    assert result.returncode == 2 and "a few English words" in result.stderr
    settings_path().write_text('[analysis]\noff = ["scene"]\n')
    result = find(folder, "a cat")
    assert result.returncode == 2 and "scene is switched off" in result.stderr


def test_the_daemon_finds_new_photos_too_and_remembers_topics(folder):
    def found(text, **query):
        def ready():
            answer = daemon.get("find", text=text, **query)
            return answer["state"] == "ready" and answer

        return scenes(until(ready, 600)["photos"])

    with serve() as daemon:
        daemon.post("folders", path=folder)
        daemon.cull(folder)
        id = daemon.get("shoots")["shoots"][0]["id"]
        assert found("coffee", shoot=id) == ["coffee"] * 2 and found("a snowman on a bicycle") == []
        frame(folder / "later" / "chelsea9.jpg", "chelsea", 3600, shift=9)
        daemon.cull(folder)
        assert found("a cat") == ["chelsea"] * 3 and len(found("a cat", folder=str(folder / "later"))) == 1
        assert daemon.http.get("find", params={"text": ""}).status_code == 400
        daemon.finish(daemon.post("topics"))
        before = daemon.post("topics/0", name="<b>Mine")
        chapters = daemon.post(f"shoots/{id}/chapters/0", name="Morning")
    with serve() as daemon:
        assert daemon.get("topics") == before and before["archive"]["topics"][0]["name"] == "<b>Mine"
        assert daemon.get(f"shoots/{id}/chapters") == chapters and chapters["chapters"][0]["name"] == "Morning"
