"""Ways to look at a shoot, through the API, on disk and on the page."""

import re
from contextlib import contextmanager
from dataclasses import replace

import psutil

from bridge.store.store import Store
from tests.support import needs


class Shoot:
    def __init__(self, daemon, folder):
        self.daemon, self.folder = daemon, folder
        (self.id,) = (shoot["id"] for shoot in daemon.get("shoots")["shoots"] if shoot["folder"] == str(folder))
        self.link = f"{daemon.page}&shoot={self.id}"

    def tiles(self):
        """By file stem."""
        return {tile["name"][:-4]: tile for tile in self.daemon.get(f"shoots/{self.id}/tiles")["tiles"]}

    def edit(self, action, *stems, **fields):
        tiles = self.tiles()
        return self.daemon.post("edits", action=action, photos=[tiles[stem]["id"] for stem in stems], **fields)

    def undo(self, edit):
        return self.daemon.post(f"edits/{edit['edit']}/undo")

    def overrule(self, **changes):
        """Give photos, by stem, other fields in their verdicts: for what the sample pictures do not show."""
        tiles = self.tiles()
        with Store(self.daemon.home) as store:
            for stem, fields in changes.items():
                (photo,) = store.photos.get([tiles[stem]["id"]]).values()
                store.photos.put([replace(photo, verdict=replace(photo.verdict, **fields))])

    def sidecar(self, stem):
        return self.folder / f"{stem}.jpg.xmp"

    def stars(self, stem):
        return int(re.search(r'xmp:Rating="(-?\d)"', self.sidecar(stem).read_text("utf-8"))[1])

    def corrected(self):
        corrections = self.daemon.get("corrections")["corrections"]
        return {one["path"]: one["stars"] for one in corrections if one["path"].startswith(str(self.folder))}

    def stacks(self):
        tiles = self.tiles()
        stacks = {tile["stack"] for tile in tiles.values()}
        return sorted(sorted(stem for stem, tile in tiles.items() if tile["stack"] == stack) for stack in stacks)


@contextmanager
def stalled(daemon):
    """The daemon answers nothing until the block ends."""
    process = psutil.Process(daemon.process.pid)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def expect(subject):
    api = needs.module("playwright.sync_api")
    api.expect.set_options(timeout=30_000)
    return api.expect(subject)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.get_by_text("Saving…")).to_be_hidden()


def names(page):
    return page.locator(".grid .name")


def tab(page, name):
    return page.get_by_role("group", name="Bucket").get_by_role("button", name=name)


def tile(page, stem):
    return page.locator(".grid .tile", has=page.get_by_text(stem, exact=True))
