import json

import pytest

from bridge.editors.install import install
from tests.support import needs
from tests.support.editor_shoots import AWKWARD
from tests.support.fake_lightroom import Lightroom


@pytest.fixture
def lightroom(tmp_path):
    return Lightroom(tmp_path / "Modules")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / AWKWARD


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
