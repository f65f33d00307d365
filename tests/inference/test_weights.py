"""Downloads, against a server of the test's own."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.inference.manifest import Weights, manifest

CONTENT = bytes(range(256)) * 100


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The bodies that the server will send, one a request. Each claims the length of CONTENT."""
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(bodies.pop(0))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/net"
        entry = Weights("net", "A net", "net.bin", hashlib.sha256(CONTENT).hexdigest(), url=url)
        monkeypatch.setitem(manifest(), "net", entry)
        monkeypatch.setenv("CULLBRIDGE_MODELS", str(tmp_path))
        yield bodies
        server.shutdown()


def state():
    return {entry.name: found for entry, found in weights.status()}["net"]


def test_weights_are_fetched_once_and_again_when_damaged(served, tmp_path):
    served += [CONTENT, CONTENT]
    weights.ensure(["net"])
    weights.ensure(["net"])
    assert (state(), len(served)) == ("present", 1)
    (tmp_path / "net.bin").write_bytes(CONTENT[:-1])
    assert state() == "damaged"
    weights.ensure(["net"])
    assert (tmp_path / "net.bin").read_bytes() == CONTENT


@pytest.mark.parametrize(("body", "message"), [(CONTENT[:999], "cannot download A net"), (CONTENT[::-1], "checksum")])
def test_a_bad_download_is_not_used_and_the_next_try_works(served, tmp_path, body, message):
    served += [body, CONTENT]
    with pytest.raises(CullbridgeError, match=message):
        weights.ensure(["net"])
    assert state() == "missing"
    weights.ensure(["net"])
    assert state() == "present"


def test_without_an_index_the_message_says_where_the_face_model_goes(tmp_path, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_MODELS", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(CullbridgeError, match=r"save .*iris_landmark\.tflite in the wheel mediapipe"):
        weights.ensure(["iris"])
