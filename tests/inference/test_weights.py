"""Downloads, against a server of the test's own."""

import bz2
import hashlib
import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import StreamRequestHandler, TCPServer

import pytest

from bridge.errors import CullbridgeError
from bridge.inference import weights
from bridge.inference.manifest import Weights, manifest

CONTENT = bytes(range(256)) * 100


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The bodies that the server will send, one a request. Each claims the length of CONTENT.

    A function in place of a body is given the range that was asked for, and gives a status, a length and a body.
    """
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = bodies.pop(0)
            status, length, body = body(self.headers["Range"]) if callable(body) else (200, len(CONTENT), body)
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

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


def change(**fields):
    manifest()["net"] = replace(manifest()["net"], **fields)


@pytest.mark.parametrize("honoured", [True, False])
def test_a_broken_range_is_continued_even_if_the_server_then_sends_everything(served, tmp_path, honoured):
    change(range=(100, 20_100), sha256=hashlib.sha256(CONTENT[100:20_100]).hexdigest())
    rest = {"bytes=5100-20099": (206, 15_000, CONTENT[5100:20_100])}
    served += [{"bytes=100-20099": (206, 20_000, CONTENT[100:5100])}.get, rest.get if honoured else CONTENT]
    with pytest.raises(CullbridgeError, match="cannot download A net"):
        weights.ensure(["net"])
    assert weights.share_downloaded("net") == 0.25
    weights.ensure(["net"])
    assert (tmp_path / "net.bin").read_bytes() == CONTENT[100:20_100] and not (tmp_path / "downloading").exists()


def test_a_packed_download_is_unpacked(served, tmp_path):
    change(url=manifest()["net"].url + ".bz2")
    packed = bz2.compress(CONTENT)
    served += [CONTENT, lambda _: (200, len(packed), packed)]
    with pytest.raises(CullbridgeError, match="save the file packed in"):
        weights.ensure(["net"])
    weights.ensure(["net"])
    assert state() == "present"


@pytest.fixture
def proxy(monkeypatch):
    """Sets the only proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda url: monkeypatch.setenv("all_proxy", url)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_carries_the_download(served, proxy, scheme):
    class Socks(StreamRequestHandler):
        """It answers the request itself, so the web server, which has no body to send, must not be asked."""

        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\5\0")
            self.rfile.read(10)
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + CONTENT)

    with TCPServer(("127.0.0.1", 0), Socks) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        proxy(f"{scheme}://127.0.0.1:{server.server_address[1]}")
        weights.ensure(["net"])
    assert state() == "present"


def test_a_proxy_of_an_unknown_kind_is_a_message(served, proxy):
    proxy(manifest()["net"].url.replace("http", "gopher"))
    with pytest.raises(CullbridgeError, match=r"cannot download A net: .*proxy"):
        weights.ensure(["net"])


def test_without_an_index_the_message_says_where_the_face_model_goes(tmp_path, monkeypatch):
    monkeypatch.setenv("CULLBRIDGE_MODELS", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(CullbridgeError, match=r"save .*iris_landmark\.tflite in the wheel mediapipe"):
        weights.ensure(["iris"])
