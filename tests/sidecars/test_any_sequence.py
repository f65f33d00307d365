"""Whatever happens to a folder, each photo shows the photographer's last choice for it, and no other photo's."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import count

import pytest

from bridge import library
from bridge.daemon.review import edits
from bridge.settings import Settings
from bridge.sidecars.ownership.buckets import for_stars
from bridge.store.corrections import photo_state
from bridge.store.store import Store
from tests.support.photo_files import exif, jpeg, raf, scene, sensor, write
from tests.support.sidecars import change, embed, listed, values

STEPS = 40


class Photographer:
    """Does one thing at a time to a folder of JPEGs and RAWs, and remembers what each photo should show."""

    def __init__(self, root, seed, stack):
        self.root, self.random, self.stack, self.numbers = root, random.Random(seed), stack, count()
        self.folder, self.homes = root / "shoot", []
        self.names, self.chosen, self.given, self.inside = {}, {}, {}, {}  # all by photo
        for _ in range(5):
            self.shoot(self.new_name())
        self.new_home()
        self.cull()

    def new_name(self):
        return f"p{next(self.numbers)}"

    def shoot(self, stem):
        number = next(self.numbers)
        picture = jpeg(scene(number // 4, (960 + number, 640)), exif=exif(f"2024:06:01 12:00:{number // 4:02}", ""))
        is_raw = number % 4 == 1
        self.names[number] = stem + (".RAF" if is_raw else ".jpg")
        write(self.folder / self.names[number], raf(picture, sensor(number, 2000)) if is_raw else picture)

    def sidecars(self, photo):
        file = self.folder / self.names[photo]
        return [file.with_name(f"{file.name}.xmp"), *[file.with_suffix(".xmp")] * (file.suffix == ".RAF")]

    def pick(self):
        return self.random.choice(sorted(self.names))

    def stars(self, photo, other_than=None):
        """Half of the time, a value that the photo has had before."""
        pools = [self.given[photo] - {other_than}, set(range(6)) - {other_than}]
        return self.random.choice(sorted(self.random.choice(pools) or pools[1]))

    def cull(self, **options):
        results = list(library.cull(self.session, [self.folder], library.CullOptions(**options)))
        assert not [one for one in results if isinstance(one, library.Failure) or one.failures]
        by_name = {one.photo.capture.path: one.photo for one in results}
        self.photos = {photo: by_name[str(self.folder / name)] for photo, name in self.names.items()}

    def check(self):
        lines = listed(self.folder)
        for photo, entry in self.photos.items():
            entry = self.session.store.photos.get([entry.id])[entry.id]
            chosen = self.chosen.get(photo)
            assert photo_state(entry).marks.stars == chosen
            assert lines[entry.id].get("own", {}).get("stars", {}).get("value") == chosen
            shown = self.session.settings.sidecars.marks(entry.verdict).stars if chosen is None else chosen
            assert [values(path, "Rating") for path in self.sidecars(photo)] == [[str(shown)]] * len(
                self.sidecars(photo)
            )
            self.given.setdefault(photo, set()).add(shown)

    def recull(self):
        self.cull(recull=True)

    def quota(self):
        self.cull(keep=library.Keep(self.random.choice([None, 0, 1, 3])))

    def rate_on_the_page(self):
        photo = self.pick()
        stars = self.stars(photo)
        edit = edits.decide(self.session, [self.photos[photo]], partial(for_stars, stars))
        if self.random.random() < 0.3:
            edit.undo(self.session)
        else:
            self.chosen[photo] = stars

    def best_frame(self):
        library.choose_leader(self.session, self.photos[self.pick()].id)

    def rate_in_a_sidecar(self, photo=None):
        photo = self.pick() if photo is None else photo
        sidecar = self.random.choice(self.sidecars(photo))
        self.chosen[photo] = self.stars(photo, int(values(sidecar, "Rating")[0]))
        change(sidecar, "xmp:Rating", self.chosen[photo])

    def rate_in_the_photo(self):
        if self.names[photo := self.pick()].endswith(".jpg"):
            self.chosen[photo] = self.inside[photo] = self.stars(photo, self.inside.get(photo))
            embed(self.folder / self.names[photo], f'xmp:Rating="{self.chosen[photo]}"')

    def rename(self, photo=None, stem=None):
        """With any of its sidecars, and perhaps with a mark that no cull has seen yet."""
        photo = self.pick() if photo is None else photo
        if self.random.random() < 0.3:
            self.rate_in_a_sidecar(photo)
        file, sidecars = self.folder / self.names[photo], self.sidecars(photo)
        self.names[photo] = file.rename(file.with_stem(stem or self.new_name())).name
        for old, new in zip(sidecars, self.sidecars(photo), strict=True):
            if self.random.random() < 0.5:
                old.replace(new)

    def delete(self):
        """Its sidecars stay behind, and another photo takes its name."""
        file = self.folder / self.names.pop(self.pick())
        file.unlink()
        self.rename(stem=file.stem) if len(self.names) > 3 else self.shoot(file.stem)

    def copy_folder(self):
        copy = self.random.choice([shutil.copy, shutil.copy2])
        self.folder = shutil.copytree(self.folder, self.root / self.new_name(), copy_function=copy)

    def rename_folder(self):
        self.folder = self.folder.rename(self.root / self.new_name())

    def restart(self):
        store, executor = Store(self.home), ThreadPoolExecutor(1)
        settings = Settings(analysis={"off": ["scene"]})
        self.session = library.Session(settings, *map(self.stack.enter_context, (store, executor)), 1)

    def earlier_home(self):
        self.home = self.random.choice(self.homes)
        self.restart()

    def new_home(self):
        self.home = self.root / self.new_name()
        self.homes.append(self.home)
        self.restart()


ACTIONS = [
    *["rate_on_the_page", "rate_in_a_sidecar", "rate_in_the_photo", "rename"] * 3,
    *["quota", "delete"] * 2,
    *["recull", "best_frame", "copy_folder", "rename_folder", "restart", "new_home", "earlier_home"],
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("CULLBRIDGE_TEST_SEEDS", 3))))
def test_each_photo_shows_the_last_choice_made_for_it(tmp_path, seed):
    with ExitStack() as stack:
        photographer = Photographer(tmp_path.resolve(), seed, stack)
        for _ in range(STEPS):
            photographer.check()
            action = photographer.random.choice(ACTIONS)
            getattr(photographer, action)()
            print(action, photographer.names, photographer.chosen)
            photographer.cull()
        photographer.check()
