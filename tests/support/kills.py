"""Kill cull, undo and serve at random moments, and check after each kill that nothing is lost."""

import os
import random
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil
from lxml import etree

from bridge.sidecars.marks import Marks
from bridge.sidecars.reading import Reader
from tests.support.daemon import until
from tests.support.shoots import SCENES, command, cullbridge, frame, rows, snapshot

THEIRS = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{}" xmp:Nickname="by hand"/>
</rdf:RDF></x:xmpmeta>"""
VERDICT = ("path", "tier", "score", "rank", "stack_size", "reasons")


class Ordeal:
    """A shoot in which the photographer has rated every fourth photo."""

    def __init__(self, folder: Path, photos: int, seed: int):
        self.folder, self.random = folder, random.Random(seed)
        self.photos, self.rated, self.originals = [], {}, {}
        self.landed = Counter()
        for _ in range(photos):
            self.add_photo()

    def add_photo(self):
        number = len(self.photos)
        path = self.folder / f"{number:03}.jpg"
        if number % 4 == 0:
            self.folder.mkdir(exist_ok=True)
            self.rated[path] = self.random.randint(2, 5)
            Path(f"{path}.xmp").write_text(THEIRS.format(self.rated[path]))
        frame(path, SCENES[number // 3 % 4], 100 * (number // 3) + number % 3, number % 20, number % 3 + number / 500)
        self.photos.append(path)
        self.originals[path] = path.read_bytes()

    def kill(self, verb):
        """Half of the kills wait for a sidecar to change, since writing is the short and dangerous part."""
        arguments = {
            "cull": ["cull", self.folder, "--workers", 1, "--keep", self.random.choice(["auto", "10%", "90%"])],
            "undo": ["undo", self.folder],
            "serve": ["serve", self.folder, "--port", 0],
        }[verb]
        if verb == "cull":
            self.add_photo()
        announced = Path(os.environ["CULLBRIDGE_HOME"], "daemon.json")
        announced.unlink(missing_ok=True)
        with subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL) as process:
            if verb == "serve":
                until(announced.exists)
                self.add_photo()
            before = self.folder.stat().st_mtime_ns
            if self.random.random() < 0.5:
                deadline = time.monotonic() + 60
                while self.folder.stat().st_mtime_ns == before and process.poll() is None:
                    assert time.monotonic() < deadline, f"{verb} wrote nothing"
                    time.sleep(0.001)
                time.sleep(self.random.uniform(0, 0.02))
            else:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(self.random.uniform(0.1, 1.2))
            workers = []
            with suppress(psutil.NoSuchProcess):
                workers = psutil.Process(process.pid).children()
            process.kill()
        touched = self.folder.stat().st_mtime_ns != before
        self.landed[verb, "too late" if process.returncode == 0 else "after a write" if touched else "before"] += 1
        until(lambda: not any(map(_is_alive, workers)))
        self.check()

    def check(self):
        assert {path: path.read_bytes() for path in self.photos} == self.originals
        for sidecar in self.folder.glob("*.xmp"):
            etree.parse(sidecar)
        reader = Reader()
        assert {path: marks for path in self.photos if (marks := reader.state([path]).marks)} == {
            path: Marks(stars) for path, stars in self.rated.items()
        }
        assert all("by hand" in Path(f"{path}.xmp").read_text("utf-8") for path in self.rated)
        with closing(sqlite3.connect(Path(os.environ["CULLBRIDGE_HOME"], "cullbridge.db"))) as database:
            assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)

    def finish(self):
        """The next run finishes the job as a first run would, and undo then leaves the folder as they made it."""
        elsewhere = os.environ | {"CULLBRIDGE_HOME": str(self.folder.with_name("another home"))}
        result = cullbridge("cull", self.folder, "--keep", "auto", "--json")
        assert result.returncode == 0 and all(row["written"] for row in rows(result))
        before, fresh = snapshot(self.folder), cullbridge("cull", self.folder, "--json", "--dry-run", env=elsewhere)
        assert _verdicts(result) == _verdicts(fresh)
        assert len(before) == 2 * len(self.photos) + 1, "a temporary file was left"
        self.check()
        assert cullbridge("undo", self.folder).returncode == 0
        sidecars = {path.with_suffix(""): path.read_text("utf-8") for path in self.folder.glob("*.xmp")}
        assert sidecars == {path: THEIRS.format(stars) for path, stars in self.rated.items()}


def _verdicts(result):
    return [[row[field] for field in VERDICT] for row in rows(result)]


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
