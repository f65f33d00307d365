"""Whatever happens to a folder, each photo shows the photographer's last choice for it, and no other photo's.

It goes through the command's entry point and the HTTP API, both within this process. CULLBRIDGE_TEST_SEEDS=FIRST:LAST
plays other sequences.
"""

import io
import json
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import httpx
import pytest

from bridge.cli.app import run
from bridge.daemon.http.app import create_app
from bridge.daemon.instance import Address
from bridge.daemon.service import Daemon
from bridge.library import open_session
from bridge.pipeline import session
from bridge.sidecars.marks import COLOURS
from tests.support import daemon
from tests.support.photo_files import exif, jpeg, raf, scene, sensor, write
from tests.support.sidecars import change, embed, listed, set_colours, values

SEEDS = range(*map(int, os.environ.get("CULLBRIDGE_TEST_SEEDS", "0:3").split(":")))
LABELS = ("blue", "purple")  # these mean no bucket, so they change no stars


@dataclass(eq=False)
class Picture:
    """What one photo should show."""

    names: list[str]  # of its copies
    chosen: int | None = None
    rejected: bool = False
    label: str | None = None
    given: set[int] = field(default_factory=set)  # every rating that it has shown
    inside: dict[str, int] = field(default_factory=dict)  # by name


class Photographer:
    """Does one thing at a time to a folder of JPEGs and RAWs."""

    def __init__(self, root, seed, monkeypatch, running):
        self.root, self.random, self.numbers = root, random.Random(seed), count()
        self.monkeypatch, self.running = monkeypatch, running
        self.folder, self.homes, self.pictures = root / "shoot", [], []
        for _ in range(5):
            self.shoot(self.new_name())
        self.new_home()

    def new_name(self):
        return f"p{next(self.numbers)}"

    def shoot(self, stem):
        number = next(self.numbers)
        name = stem + (".RAF" if number % 4 == 1 else ".jpg")
        # A RAW and a JPEG of one name, second and camera would be one photo, so each kind has its own camera.
        taken = exif(f"2024:06:01 12:00:{number // 4:02}", "", model=name[-3:])
        picture = jpeg(scene(number // 4, (960 + number, 640)), exif=taken)
        self.pictures.append(Picture([name]))
        write(self.folder / name, raf(picture, sensor(number, 2000)) if name.endswith(".RAF") else picture)

    def sidecars(self, *names):
        files = [self.folder / name for name in names]
        lightrooms = [file.with_suffix(".xmp") for file in files if file.suffix == ".RAF"]
        return [Path(f"{file}.xmp") for file in files] + lightrooms

    def pick(self):
        return self.random.choice(self.pictures)

    def stars(self, picture, *other_than):
        """Half of the time, a value that the photo has had before."""
        pools = [picture.given - set(other_than), set(range(6)) - set(other_than)]
        return self.random.choice(sorted(self.random.choice(pools) or pools[1]))

    def row(self, picture):
        return self.api.photo(self.folder / picture.names[0])

    def tile(self, picture):
        row = self.row(picture)
        return next(tile for tile in self.api.get(f"shoots/{row['shoot']}/tiles")["tiles"] if tile["id"] == row["id"])

    def edit(self, action, *pictures, **fields):
        done = self.api.post("edits", action=action, photos=[self.row(one)["id"] for one in pictures], **fields)
        # A photo that this home last saw in a folder that has gone may be on a drive that is unplugged.
        assert not [one for one in done["failures"] if Path(one["path"]).parent == self.folder]
        return done

    def cull(self, keep=None, recull=False):
        if self.random.random() < 0.5:
            assert not self.api.cull(self.folder, keep=keep, recull=recull)["failed"]
            return
        with redirect_stdout(io.TextIOWrapper(printed := io.BytesIO(), write_through=True)):
            options = ["--recull"] * recull + ["--keep", keep] * bool(keep)
            assert run(["cull", str(self.folder), "--json", *options]) == 0
            rows = list(map(json.loads, printed.getvalue().splitlines()))
        said = {Path(file).name: row["own"]["stars"] for row in rows for file in row["files"]}
        assert said == {name: picture.chosen for picture in self.pictures for name in picture.names}

    def check(self):
        lines = listed(self.folder)
        for picture in self.pictures:
            row, tile = self.row(picture), self.tile(picture)
            shown = row["stars"] if picture.chosen is None else picture.chosen
            assert (row["own"]["stars"], row["own"]["flag"] == -1) == (picture.chosen, picture.rejected)
            assert lines[row["id"]].get("own", {}).get("stars", {}).get("value") == picture.chosen
            assert (tile["label"] if tile["label"] in LABELS else None) == picture.label
            assert tile["stars"] == shown and (tile["bucket"] == "reject" or not picture.rejected)
            for sidecar in self.sidecars(*picture.names):
                is_darktables = len(sidecar.suffixes) == 2
                assert values(sidecar, "Rating") == [str(-1 if picture.rejected and is_darktables else shown)]
                assert (values(sidecar, "pick") == ["-1"]) == (picture.rejected and not is_darktables)
            picture.given.add(shown)

    # On the page, and from a plugin. These need no cull to show.

    def rate_on_the_page(self):
        picture = self.pick()
        stars = self.stars(picture, *[0, 1] * picture.rejected)
        done = self.edit("stars", picture, stars=stars)
        if self.random.random() < 0.3:
            self.api.post(f"edits/{done['edit']}/undo")
        else:
            picture.chosen, picture.rejected = stars, False

    def reject_on_the_page(self):
        self.edit("bucket", picture := self.pick(), bucket="reject")
        picture.chosen = 1

    def rate_in_a_catalog(self):
        picture = self.pick()
        picture.chosen, picture.rejected = self.stars(picture), False
        reported = {"path": self.folder / self.random.choice(picture.names), "stars": picture.chosen, "flag": 0}
        self.api.post("corrections", photos=[reported])

    def reject_in_a_catalog(self):
        (picture := self.pick()).rejected = True
        self.api.post("corrections", photos=[{"path": self.folder / self.random.choice(picture.names), "flag": -1}])

    def reset(self):
        picture = self.pick()
        for _ in range(2):  # the page's decisions go first, and then the marks given elsewhere
            self.edit("withdraw", picture)
        picture.chosen, picture.rejected, picture.label = None, False, None

    def label_on_the_page(self):
        (picture := self.pick()).label = self.random.choice(LABELS)
        self.edit("label", picture, label=picture.label)

    def best_frame(self):
        picture = self.pick()
        was_kept = (tile := self.tile(picture))["bucket"] == "keep"
        self.edit("best", picture)
        if tile["yours"] and not was_kept:  # to choose it takes back marking it down
            picture.chosen, picture.rejected = self.tile(picture)["stars"], False
            assert picture.chosen in (4, 5)
        assert self.tile(picture)["bucket"] == "keep"

    def merge(self):
        self.edit("merge", *self.random.sample(self.pictures, 2))

    def split(self):
        self.edit("split", self.pick())

    def slider(self):
        self.api.post(f"shoots/{self.row(self.pick())['shoot']}/keep", count=self.random.choice([None, 0, 1, 3]))

    # Elsewhere.

    def recull(self):
        self.cull(recull=True)

    def undo(self):
        """A sidecar that is left may say nothing, or their choice. They may change that before the next cull."""
        assert self.api.finish(self.api.post("jobs", kind="undo", paths=[self.folder]))["state"] == "done"
        for picture in self.pictures:
            for sidecar in filter(Path.exists, self.sidecars(*picture.names)):
                theirs = -1 if picture.rejected and len(sidecar.suffixes) == 2 else picture.chosen
                assert values(sidecar, "Rating") in ([], [str(theirs)])
                assert values(sidecar, "pick") != ["-1"] or picture.rejected
        for picture in self.random.sample(self.pictures, 2):
            if all(sidecar.exists() and values(sidecar, "Rating") for sidecar in self.sidecars(*picture.names)):
                self.random.choice([self.rate_in_a_sidecar, self.reject_in_a_sidecar])(picture)

    def quota(self):
        self.cull(keep=self.random.choice(["auto", "0", "1", "60%"]))

    def rate_in_a_sidecar(self, picture=None):
        picture = picture or self.pick()
        sidecar = self.random.choice(self.sidecars(*picture.names))
        picture.chosen, picture.rejected = self.stars(picture, int(values(sidecar, "Rating")[0])), False
        change(sidecar, "xmp:Rating", picture.chosen)
        if values(sidecar, "pick") == ["-1"]:
            change(sidecar, "xmpDM:pick", 0)
            change(sidecar, "xmpDM:good", None)

    def reject_in_a_sidecar(self, picture=None):
        picture = picture or self.pick()
        sidecar, picture.rejected = self.random.choice(self.sidecars(*picture.names)), True
        change(sidecar, "xmp:Rating" if len(sidecar.suffixes) == 2 else "xmpDM:pick", -1)

    def label_in_a_sidecar(self):
        picture = self.pick()
        sidecar = self.random.choice(self.sidecars(*picture.names))
        picture.label = self.random.choice([label for label in LABELS if label != picture.label])
        if len(sidecar.suffixes) == 2:
            set_colours(sidecar, COLOURS.index(picture.label))
        else:
            change(sidecar, "xmp:Label", picture.label.capitalize())

    def rate_in_the_photo(self):
        picture = self.pick()
        if (name := self.random.choice(picture.names)).endswith(".jpg"):
            picture.chosen = picture.inside[name] = self.stars(picture, picture.inside.get(name))
            picture.rejected = False
            embed(self.folder / name, f'xmp:Rating="{picture.chosen}"')

    def rename(self, stem=None, move=os.replace):
        """With any of its sidecars, and perhaps with a mark that no cull has seen yet."""
        picture = self.pick()
        if self.random.random() < 0.3:
            self.random.choice([self.rate_in_a_sidecar, self.reject_in_a_sidecar])(picture)
        old = self.random.choice(picture.names)
        new = Path(old).with_stem(stem or self.new_name()).name
        move(self.folder / old, self.folder / new)
        for before, after in zip(self.sidecars(old), self.sidecars(new), strict=True):
            if self.random.random() < 0.5:
                move(before, after)
        picture.inside[new] = picture.inside.get(old)
        picture.names = [name for name in (*picture.names, new) if name != old or move is not os.replace]

    def copy(self):
        self.rename(move=self.random.choice([shutil.copy, shutil.copy2]))

    def delete(self):
        """Its sidecars stay behind, perhaps with a reject that no cull has seen, and another photo takes its name."""
        picture = self.pick()
        if self.random.random() < 0.3:
            self.reject_in_a_sidecar(picture)
        self.pictures.remove(picture)
        for name in picture.names:
            (self.folder / name).unlink()
        stem = Path(picture.names[0]).stem
        self.rename(stem) if len(self.pictures) > 3 else self.shoot(stem)

    def delete_a_copy(self):
        picture = max(self.pictures, key=lambda picture: len(picture.names))
        if len(picture.names) > 1:
            picture.names.remove(name := self.random.choice(picture.names))
            for path in [self.folder / name, *self.sidecars(name) * self.random.randrange(2)]:
                path.unlink()

    def copy_folder(self):
        copy = self.random.choice([shutil.copy, shutil.copy2])
        self.folder = shutil.copytree(self.folder, self.root / self.new_name(), copy_function=copy)

    def rename_folder(self):
        self.folder = self.folder.rename(self.root / self.new_name())

    def restart(self):
        self.running.close()
        served = Daemon(self.running.enter_context(open_session()), Address(8473, "token"))
        self.running.callback(served.close)
        self.api = daemon.Daemon(None, served.address.port, served.address.token)
        to_app = httpx.WSGITransport(create_app(served), remote_addr="127.0.0.1")
        self.api.http = httpx.Client(transport=to_app, base_url=self.api.http.base_url, headers=self.api.http.headers)

    def earlier_home(self, home=None):
        self.running.close()
        self.monkeypatch.setenv("CULLBRIDGE_HOME", str(home or self.random.choice(self.homes)))
        self.restart()

    def new_home(self):
        self.homes.append(self.root / self.new_name())
        write(self.homes[-1] / "settings.toml", b'analysis.off = ["scene"]')
        self.earlier_home(self.homes[-1])


ON_THE_PAGE = [
    *["rate_on_the_page"] * 4,
    "reject_on_the_page",
    "rate_in_a_catalog",
    "reject_in_a_catalog",
    "reset",
    "label_on_the_page",
    "best_frame",
    "merge",
    "split",
    "slider",
]
ELSEWHERE = [
    *["rate_in_a_sidecar", "rate_in_the_photo", "rename", "delete"] * 4,
    *["reject_in_a_sidecar", "label_in_a_sidecar", "quota", "copy"] * 2,
    *["recull", "undo", "delete_a_copy", "copy_folder", "rename_folder", "restart", "new_home", "earlier_home"],
]


@pytest.mark.parametrize("seed", SEEDS)
def test_each_photo_shows_the_last_choice_made_for_it(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(session, "WorkerPool", lambda _: ThreadPoolExecutor(1))  # new processes would take too long
    with ExitStack() as running:
        photographer, steps = Photographer(tmp_path.resolve(), seed, monkeypatch, running), ON_THE_PAGE + ELSEWHERE
        for step in ["cull", *photographer.random.sample(steps, len(steps))]:
            getattr(photographer, step)()
            print(step, [(one.names, one.chosen, one.rejected, one.label) for one in photographer.pictures])
            if step in ELSEWHERE:
                photographer.cull()
            photographer.check()
