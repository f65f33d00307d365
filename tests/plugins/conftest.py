import json
from pathlib import Path

import pytest

from bridge.editors.install import install
from tests.support import needs
from tests.support.daemon import until
from tests.support.darktable import opened
from tests.support.editor_shoots import AWKWARD, plan_files
from tests.support.fake_lightroom import Lightroom


@pytest.fixture
def lightroom(tmp_path):
    return Lightroom(tmp_path / "Modules")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / AWKWARD


@pytest.fixture(scope="module")
def plugged(tmp_path_factory):
    """darktable with the plugin, whose home is in its folder."""
    folder = tmp_path_factory.mktemp("plugged") / "it's $(here) 100% é"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CULLBRIDGE_HOME", str(folder / "home"))
        install("darktable", folder / "config")
    with opened(folder) as session:
        until(lambda: session.run("return (pcall(function() return dt.gui.libs.cullbridge.visible end))"))
        yield session
        assert "LUA ERROR" not in session.log()


@pytest.fixture
def files(folder, lightroom):
    """The planned shoot, in Lightroom's catalog and not yet culled."""
    files = plan_files(folder)
    for first, *_ in files.values():
        lightroom.add(first)
    return files


@pytest.fixture
def reports(lightroom, home):
    """What the plugin tells a daemon that answers with `reports.status`."""

    class Reports(list):
        status = 200

    def http(url, body, _):
        if not url.endswith("corrections"):
            return 200, b'{"api": 1, "cursor": 0}'
        reports.append({Path(row.pop("path")).name: row for row in json.loads(body)["photos"]})
        return reports.status, b"{}"

    reports = Reports()
    (home / "daemon.json").write_text('{"port": 1, "token": "t"}')
    lightroom.host.http = http
    lightroom.hurry()
    return reports


@pytest.fixture(scope="module", params=["lua51", "lua54"])
def lua(request, tmp_path_factory):
    """Calls an expression over the modules with some arguments, and gives the result by way of JSON."""
    runtime = needs.module(f"lupa.{request.param}").LuaRuntime(encoding=None)
    folder = install("lightroom", tmp_path_factory.mktemp("modules"))
    runtime.execute(b"package.path = ... .. '/?.lua'", bytes(folder))
    names = ("json", "xmp", "paths", "sidecar", "stacks", "ownership", "client")
    modules = "".join(f'local {name} = require "cb_{name}" ' for name in names)

    def call(expression, *arguments):
        text = runtime.execute(f"{modules} return json.encode(({expression}))".encode(), *arguments)
        return json.loads(text.decode(errors="replace"))

    return call
