from bridge.capture.tokens import UPLOAD, scoped_token
from bridge.errors import CullbridgeError
from bridge.robot.outbox import Destination, Outbox
from tests.support.daemon import serve, until
from tests.support.shoots import frame


def test_frames_wait_on_disk_through_an_outage_a_restart_and_a_wrong_token(tmp_path):
    robot, studio, told = tmp_path / "robot", tmp_path / "studio", []

    def nowhere():
        raise CullbridgeError("no daemon")

    outbox = Outbox(robot, nowhere, told.append)
    frames = [frame(outbox.folder_for("one") / f"{n}.jpg", second=n, shift=n).read_bytes() for n in (1, 2)]
    (outbox.folder_for("one") / "0.jpg").write_bytes(b"not a picture")
    outbox.send()
    assert outbox.close() == 3 and told == ["frames are queued on disk: no daemon"]

    studio.mkdir()
    with serve() as daemon:
        daemon.post("live", path=studio, camera=False)
        tokens = ["wrong"]
        outbox = Outbox(robot, lambda: Destination(daemon.url, tokens[-1]), told.append)
        until(lambda: "needs a token" in told[-1])
        tokens.append(scoped_token(daemon.token, UPLOAD))
        until(lambda: told[-1] == "the queued frames were sent")
        assert outbox.close() == 0
        assert {photo["burst"] for photo in daemon.get("live")["photos"]} == {"one"}
    assert [path.read_bytes() for path in sorted(studio.glob("burst-one/*.jpg"))] == frames
    assert [path.read_bytes() for path in robot.rglob("*.jpg")] == [b"not a picture"]
