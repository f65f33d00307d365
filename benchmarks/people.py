"""Face recognition: grouping LFW, two real shoots, and what it costs. Name parts to run only those."""

import argparse
import json
import resource
import shutil
import tempfile
import time
import tomllib
import zlib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

from benchmarks.command import cullbridge
from bridge import library
from bridge.culling.people import views
from bridge.culling.people.grouping import UNKNOWN, group
from bridge.culling.shot import Shot
from bridge.culling.verdict import Bucket
from bridge.daemon.review.pictures import close_ups
from bridge.library import CullOptions, Keep, Outcome, Session
from bridge.people.recognition import Recognised, recognise
from bridge.people.roster import Person, roster
from bridge.photos.decode import decode
from bridge.settings import Settings
from bridge.store.photos import Photo
from bridge.store.store import Store
from bridge.submodels.faces import recognition
from models.training.analysing import analyser
from models.training.sets import photo_set, pictures
from tests.support.people import install_recogniser
from tests.support.photo_files import write

REGULARS, PASSERS_BY, PHOTOS_EACH, DRAWS = 30, 100, 8, 20
COMMAND_DRAWS = 8


@cache
def lfw_people() -> dict[str, list[Path]]:
    return {folder.name: pictures(folder)[:PHOTOS_EACH] for folder in sorted(photo_set("lfw").glob("*/"))}


def held_out(name: str) -> bool:
    """The cut was chosen on the other half."""
    return zlib.crc32(name.encode()) % 2 == 1


@cache
def _lfw_analyser():
    install_recogniser()
    return analyser(["recognition", "sharpness"], off=("subject",))


@cache
def lfw_faces(name: str) -> np.ndarray:
    """The face in the middle of each of their photos."""
    rows = [np.zeros(0, views.FACE)]
    for path in lfw_people()[name]:
        analysis = _lfw_analyser()(decode(path))
        if len(faces := views.faces_of([Shot("", "", analysis)])[""]):
            faces["vector"], faces["spread"] = analysis["recognition"]["vectors"], analysis["recognition"]["spread"]
            rows.append(faces[[np.abs(faces["box"][:, :2] + faces["box"][:, 2:] - 1).sum(axis=1).argmin()]])
    return np.concatenate(rows)


def pair_counts(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Pairs of photos: those rightly grouped, all that are grouped, and all that show one person."""
    grouped, same = (np.triu((labels[:, None] == labels) & (labels >= 0), 1) for labels in (found, truth))
    return np.array([(grouped & same).sum(), grouped.sum(), same.sum()])


def grouped_in_process(names: list[str], corrected: bool) -> np.ndarray:
    faces = np.concatenate([lfw_faces(name) for name in names])
    truth = np.arange(len(names)).repeat([len(lfw_faces(name)) for name in names])
    faces["stack"] = np.arange(len(faces))
    if not corrected:
        faces["spread"] = faces["spread"] > 0
    return pair_counts(group(faces, np.arange(len(faces)), np.full(len(faces), UNKNOWN)), truth)


def grouped_by_command(names: list[str], work: Path, random: np.random.Generator) -> np.ndarray:
    """The files are shuffled and numbered, so that their names and order tell nothing. A missed face is a miss."""
    photos = [(number, path) for number, name in enumerate(names) for path in lfw_people()[name]]
    truth, found, identities = {}, {}, {}
    with tempfile.TemporaryDirectory(dir=work) as folder:
        for name, place in enumerate(random.permutation(len(photos))):
            truth[Path(shutil.copy(photos[place][1], Path(folder, f"{name}.jpg"))).name] = photos[place][0]
        output = cullbridge(work / "home", "people", folder, "--json").output
        cullbridge(work / "home", "people", "--forget")
    for row in map(json.loads, output.splitlines()):
        off_centre = [np.abs(np.add(face["box"][:2], face["box"][2:]) - 1).sum() for face in row["faces"]]
        if off_centre and (identity := row["faces"][np.argmin(off_centre)]["identity"]):
            found[Path(row["path"]).name] = identities.setdefault(identity, len(identities))
    return pair_counts(np.array([found.get(name, UNKNOWN) for name in truth]), np.array(list(truth.values())))


def lfw() -> None:
    install_recogniser()
    everyone = [name for name in lfw_people() if held_out(name)]
    regulars = [name for name in everyone if len(lfw_people()[name]) >= 6]
    passers_by = [name for name in everyone if len(lfw_people()[name]) == 1][::5]
    random, draws = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as work:
        write(Path(work, "home", "settings.toml"), b'[analysis]\noff = ["scene"]\n')  # it has no part in recognition
        for _ in range(COMMAND_DRAWS):
            names = [*random.choice(regulars, REGULARS, False), *random.choice(passers_by, PASSERS_BY, False)]
            draws.append(grouped_by_command(names, Path(work), random))
    right, grouped, same = np.transpose(draws)
    print(f"LFW through the command, {REGULARS} regulars among {PASSERS_BY} passers-by; the mean, and each draw:")
    for name, shares in (("precision", right / grouped), ("recall", right / same)):
        print(f"  pairwise {name} {shares.mean():.3f}", shares.round(3))


def skin_tones() -> None:
    """Each group is a shoot of its own, since a family or a wedding is often all of one."""
    labels = tomllib.loads(Path(__file__).with_name("fairness_groups.toml").read_text("utf-8"))["lfw"]
    regulars = [name for name, photos in lfw_people().items() if len(photos) >= 4]
    dark = [regulars[int(place)] for place in labels["dark skin"].split()]
    lighter = [name for name in regulars if name not in dark and held_out(name) and len(lfw_people()[name]) >= 6]
    random = np.random.default_rng(0)
    shoots = {
        "dark skin": [dark],
        "lighter skin": [list(random.choice(lighter, len(dark), False)) for _ in range(DRAWS)],
    }
    print(f"Recognition in shoots of {len(dark)} people: pairwise precision and recall; and without the spread")
    for tone, draws in shoots.items():
        counts = [sum(grouped_in_process(names, corrected) for names in draws) for corrected in (True, False)]
        print(f"  {tone:14}", "; ".join(f"{right / grouped:.3f} {right / same:.3f}" for right, grouped, same in counts))


def shoots(sheets: Path | None) -> None:
    """In this process, on one thread, so that its CPU time is the whole cull's."""
    install_recogniser()
    for name in ("engagement", "wedding-day"):
        with tempfile.TemporaryDirectory() as home, Store(Path(home)) as store, ThreadPoolExecutor(1) as executor:
            session, roots = Session(Settings(), store, executor, 1), [photo_set(name).resolve()]
            started = time.process_time()
            list(library.cull(session, roots, CullOptions(dry_run=True)))
            culling = time.process_time() - started
            found = [one for one in recognise(session, roots) if isinstance(one, Recognised)]
            added = time.process_time() - started - culling
            print(f"{name}: a cull takes {culling:.1f} CPU s, and finding its people then {added / culling:.0%} more")
            photos = [outcome.photo for outcome in max(found, key=lambda one: len(one.outcomes)).outcomes]
            describe(session, roots, photos)
            if sheets:
                contact_sheet(photos, roster(session, photos)[:10], sheets / f"{name}.jpg")


def describe(session: Session, roots: list[Path], photos: list[Photo]) -> None:
    everyone = roster(session, photos)
    print(f"  {len(everyone)} people; the first ten are in {[len(one.faces) for one in everyone[:10]]} photos")
    print(f"  key people, by their place in that list: {[place for place, one in enumerate(everyone, 1) if one.key]}")
    counting = [face.identity for one in photos if one.verdict for face in one.verdict.faces if not face.bystander]
    first_two = {one.id for one in everyone[:2]}
    print(
        f"  the first two hold {np.mean([id in first_two for id in counting]):.1%} of {len(counting)} faces that count"
    )
    results = library.cull(session, roots, CullOptions(dry_run=True, keep=Keep.parse("15%")))
    verdicts = (one.photo.verdict for one in results if isinstance(one, Outcome))
    kept = {face.identity for one in verdicts if one and one.bucket is Bucket.KEEP for face in one.faces}
    regulars = {one.id for one in everyone if len(one.faces) >= 5}
    print(f"  its 15% gallery shows {len(regulars & kept)} of the {len(regulars)} who are in five photos or more")


def contact_sheet(photos: list[Photo], people: list[Person], path: Path, side: int = 64, columns: int = 24) -> None:
    by_id = {photo.id: photo for photo in photos}

    def rows(person: Person) -> Iterator[np.ndarray]:
        crops = []
        for id, face in person.faces:
            data = close_ups(by_id[id].capture, by_id[id].verdict.faces[face : face + 1])
            picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
            crops.append(cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA))
        crops += [np.zeros_like(crops[0])] * (-len(crops) % columns)
        yield from (np.hstack(crops[start : start + columns]) for start in range(0, len(crops), columns))
        yield np.full((6, side * columns, 3), 255, np.uint8)

    cv2.imwrite(str(path), np.vstack([row for person in people for row in rows(person)]))


def _group_many(guests: int, even: bool) -> tuple[float, float]:
    count, random = 20_000, np.random.default_rng(0)
    who = random.integers(guests, size=count) if even else np.minimum(random.zipf(1.3, count), 10**6) % guests
    faces = np.zeros(count, views.FACE)
    noise = random.standard_normal((count, 128), np.float32) * random.uniform(0.02, 0.036, (count, 1))
    faces["vector"], faces["stack"] = random.normal(0, 0.045, (guests, 128))[who] + noise, np.arange(count)
    faces["appearance"], faces["clarity"] = random.normal(0, 0.125, (count, 64)), random.uniform(0.7, 1.7, count)
    faces["spread"] = faces["leads"] = faces["counts"] = 1
    started = time.process_time()
    group(faces, np.arange(count) // 3, np.full(count, UNKNOWN))
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def cost() -> None:
    frames = [decode(photos[0]) for photos in list(lfw_people().values())[:100]]
    found = [_lfw_analyser()(frame) for frame in frames]
    started = time.process_time()
    faces = sum((recognition.measure(*one)["spread"] > 0).sum() for one in zip(frames, found, strict=True))
    print(f"Aligning and recognising a face: {(time.process_time() - started) / faces * 1000:.1f} CPU ms")
    for name, guests, even in (("a wedding of 400", 400, False), ("a school of 2,000", 2000, True)):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            seconds, megabytes = fresh.submit(_group_many, guests, even).result()
        print(f"Grouping 20,000 simulated faces, {name}: {seconds:.1f} CPU s, {megabytes:.0f} MB for the process")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="cost, lfw, skin or shoots")
    parser.add_argument("--sheets", type=Path, help="a folder for contact sheets of the largest groups")
    given = parser.parse_args()
    parts = {"cost": cost, "lfw": lfw, "skin": skin_tones, "shoots": lambda: shoots(given.sheets)}
    for part in given.parts or parts:
        parts[part]()
