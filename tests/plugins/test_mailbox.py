import os
import stat
import sys

from tests.support.daemon import serve, until


def test_files_are_answered_as_requests_are(home):
    box = home / "mailbox"

    def ask(request):
        (box / "a.new").write_bytes(request)
        (box / "a.new").rename(box / "a.request")
        until((box / "a.answer").exists)
        answer = (box / "a.answer").read_bytes()
        (box / "a.answer").unlink()
        return answer

    with serve() as daemon:
        token = f"Bearer {daemon.token}".encode()
        assert sys.platform == "win32" or stat.S_IMODE(box.stat().st_mode) == 0o700
        assert ask(b"/api/v1/status\n%s\n" % token).startswith(b'200\n{"api":1')
        assert ask(b"/api/v1/status\nBearer wrong\n").startswith(b"401\n")
        assert ask(b'/api/v1/photos\n%s\n{"paths":\n[1]}' % token).startswith(b"400\n")
        assert ask(b"words") == ask(b"\xff\n\n") == b"\n"

        # What a darktable asked for before it died is not done days later.
        (home / "old").write_bytes(b"/api/v1/stop\n%s\n{}" % token)
        os.utime(home / "old", (0, 0))
        (home / "old").rename(box / "old.request")
        until(lambda: not list(box.iterdir()))
        assert daemon.get("status")
