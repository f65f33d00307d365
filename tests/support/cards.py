"""Memory cards as cameras leave them, and ingests that are killed or lose their card."""

import hashlib
import os
import random
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from tests.support.photo_files import jpeg, raf, write
from tests.support.shoots import SCENES, command, cullbridge, frame


def card(folder, camera="Test One", photos=3, start=0, raw=False, first=1):
    """IMG_0001.JPG and so on, a video and a sound note, among what a camera and a Mac keep for themselves."""
    pictures, noise = folder / "DCIM" / "100TEST", random.Random(f"{camera} {start}")
    for number in range(first, first + photos):
        second, shift = start + 60 * number, noise.randrange(20)
        path = frame(pictures / f"IMG_{number:04}.JPG", SCENES[number % 4], second, shift, second % 97 / 200, camera)
        if raw:
            write(path.with_suffix(".RAF"), _raw(path))
    write(pictures / f"IMG_{first:04}.WAV", noise.randbytes(3000))
    write(folder / "PRIVATE" / "M4ROOT" / "CLIP" / f"C{first:04}.MP4", noise.randbytes(2_500_000))
    write(folder / "DCIM" / "CANONMSC" / "M0100.CTG", b"index")
    write(pictures / "._IMG_0001.JPG", b"resource fork")
    return folder.resolve()


def _raw(path):
    """Its sensor data is the JPEG, so that a test can tell which two belong together."""
    with Image.open(path) as picture:
        preview = jpeg(np.array(picture.resize((1600, 1200))), exif=picture.info["exif"])
    return raf(preview, path.read_bytes())


def contents(*folders):
    """How often each content occurs, leaving out hidden files, the camera's index and sidecars."""
    files = (path for folder in folders for path in folder.rglob("[!.]*") if path.is_file())
    return Counter(
        hashlib.sha1(path.read_bytes()).hexdigest() for path in files if path.suffix not in (".CTG", ".xmp", ".jsonl")
    )


def interrupt(cards, to, backup, chance, *options):
    """One ingest that is killed, or loses a card, just after it has begun a file. Gives which, or None if it ended."""

    def begun():
        return {name for folder in (to, backup) if folder.exists() for name in os.listdir(folder)}

    before, arguments = begun(), command("ingest", *cards, "--to", to, "--backup", backup, "--workers", 1, *options)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        while process.poll() is None and begun() <= before:
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.01))
        if chance.random() < 0.5:
            if "--no-cull" not in options:  # so that kills also land in the analysis and among the sidecars
                time.sleep(chance.uniform(0, 2))
            process.kill()
            return "killed" if process.wait() else None
        pulled = chance.choice(cards)
        away = pulled.rename(pulled.with_name("pulled"))
        with suppress(subprocess.TimeoutExpired):
            process.wait(120)
        away.rename(pulled)
        said = process.communicate()[0]
    if f"{pulled}: NOT SAFE" in said:
        assert process.returncode == 1
        return "pulled"
    assert process.returncode == 0 and all(contents(*cards) == contents(folder) for folder in (to, backup))
    return None


def ordeal(work, interruptions, *options, photos=30):
    """After each interruption nothing is doubled or half-written; after the last run nothing is missing."""
    chance, landed, job = random.Random(16), Counter(), 0
    cards = [card(work / f"card {name}", f"Test {name}", photos, start, raw=True) for start, name in enumerate("AB")]
    wanted = contents(*cards)
    while landed.total() < interruptions:
        to, backup = work / f"job {(job := job + 1)}", work / f"backup {job}"
        while landed.total() < interruptions and (how := interrupt(cards, to, backup, chance, *options)):
            landed[how] += 1
            assert contents(to) <= wanted and contents(backup) <= wanted
        assert cullbridge("ingest", *cards, "--to", to, "--backup", backup, *options).returncode == 0
        for folder in (to, backup):
            assert contents(folder) == wanted and not list(folder.glob(".*-tmp"))
            assert all(raw.with_suffix(".JPG").read_bytes() in raw.read_bytes() for raw in folder.glob("*.RAF"))
        assert {path.name for path in backup.iterdir()} <= {path.name for path in to.iterdir()}
        if "--no-cull" not in options:
            assert all("xmp:Rating" in Path(f"{file}.xmp").read_text("utf-8") for file in to.glob("*.[JR][PA][GF]"))
    return landed, cards
