"""Copy cards to a folder and a backup disk, and cull the photos while they are being copied."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bridge.capture.saving import made_folder
from bridge.errors import CullbridgeError
from bridge.folders import state_folder
from bridge.library import CullOptions, Failure, Outcome, Session, Stage, add_files, cull, resolved
from bridge.photos.scan import is_photo, present, scan, true_path
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.reports.overview import Overview
from bridge.sidecars.planning import Change
from bridge.stable_ids import fingerprint
from bridge.store.corrections import photo_state
from bridge.store.profiles import load_profile
from bridge.transfer import report
from bridge.transfer.blocks import keep_at_hand
from bridge.transfer.cards import read_card
from bridge.transfer.copying import Copier, Group
from bridge.transfer.credit import write_credit
from bridge.transfer.disk import Disk
from bridge.transfer.plan import plan
from bridge.transfer.settings import ingest_settings
from bridge.transfer.template import Template

MAX_CARDS = 16
_THREADS_A_CARD = 4  # so that the card is read while the disks write and verify
_GROUPS_A_TURN = 150  # culled together while the copying goes on
_LOOK_SECONDS = 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class IngestOptions:
    backup: Path | None = None
    rename: str | None = None  # None for the template in the settings, and "" for the camera's names
    job: str = ""  # for the template; the folder's name by default
    cull: CullOptions | None = field(default_factory=CullOptions)  # None only copies
    culled: Sequence[Path] = ()  # folders culled before; photos copied into one join the shoots that it holds


class Ingest:
    """Making one checks the request and lists the cards. `run` does the work, and `rows` tells how far it has come."""

    def __init__(self, session: Session, cards: Iterable[Path], to: Path, options: IngestOptions) -> None:
        self._options = options
        paths, folders = resolved(cards), [true_path(path) for path in (to, options.backup) if path]
        _check(paths, folders)
        settings = ingest_settings(session.settings)
        rename = settings.rename if options.rename is None else options.rename
        self._template = Template(rename, options.job.strip() or folders[0].name) if rename.strip() else None
        if options.cull:
            load_profile(session.store, options.cull.profile or session.settings.profile)
        self._cards = [read_card(path, number) for number, path in enumerate(paths)]
        if empty := [card.path for card in self._cards if not card.sources and not card.unlisted]:
            raise CullbridgeError(f"{empty[0]} holds no files. Is the card in the reader?")
        self._folders = list(map(made_folder, folders))
        self.cards, self.folder = paths, self._folders[0]
        # Not one that holds a card or the backup, since their files would count as copies and get sidecars.
        apart = (root for root in options.culled if not any(one.is_relative_to(root) for one in paths + folders[1:]))
        self._root = next((root for root in apart if self.folder.is_relative_to(root)), self.folder)
        self._disks: list[Disk] = []
        self._groups: list[Group] = []
        self._finished: set[int] = set()
        self._written: dict[str, dict[str, Change]] = {}  # before the last pass, by photo and file

    def rows(self) -> list[dict[str, Any]]:
        """One for each card. Until it is `finished`, a card is needed in its reader and is not called safe."""
        rows = [report.card_row(card, self._disks) for card in self._cards] if self._disks else []
        return [
            row | {"finished": number in self._finished, "safe": row["safe"] and number in self._finished}
            for number, row in enumerate(rows)
        ]

    def failures(self) -> list[Failure]:
        return [failure for card in self._cards for failure in report.failures(card)]

    def run(
        self, session: Session, overview: Overview | None = None, on_copied: Callable[[], object] = lambda: None
    ) -> Iterator[Outcome | Failure]:
        """Gives the results of the cull. `on_copied` is called as soon as the cards can be taken out."""
        if len(self._finished) < len(self._cards):  # a job starts over when the database is rebuilt
            with _only_ingest(session, self._folders):
                self._disks = list(map(Disk, self._folders))
                self._groups = plan(session, self._cards, self._disks, self._template)
                self._copy(session, self._groups)
            on_copied()
        photos = self._photos(self._groups)
        if (settings := ingest_settings(session.settings)).creator or settings.copyright:
            failures = write_credit(session, photos, settings.creator, settings.copyright)
            # The cull reports a photo that cannot be read.
            yield from (one for one in failures if not self._options.cull or one.path.lower().endswith(".xmp"))
        if self._options.cull and photos:
            results = cull(session, self._to_cull(session, photos, self._options.cull), self._options.cull, overview)
            yield from (self._with_earlier_writes(one) if isinstance(one, Outcome) else one for one in results)

    def _copy(self, session: Session, groups: list[Group]) -> None:
        stop = threading.Event()
        copier = Copier(self._disks, stop)

        def copy(group: Group, card: int) -> None:
            copier.copy(group, card)
            for path in self._photos([group]) if self._options.cull else ():
                keep_at_hand(path)

        with ExitStack() as stack:
            stack.callback(self._finished.update, range(len(self._cards)))
            stack.callback(copier.flush)
            tasks: dict[Future[None], tuple[Group, int]] = {}
            for number in range(len(self._cards)):
                pool = ThreadPoolExecutor(_THREADS_A_CARD, "ingest")
                stack.callback(pool.shutdown, cancel_futures=True)
                mine = (group for group in groups if any(source.card == number for source in group.sources))
                tasks |= {pool.submit(copy, group, number): (group, number) for group in mine}
            stack.callback(stop.set)
            self._cull_meanwhile(session, tasks, copier)

    def _cull_meanwhile(self, session: Session, tasks: dict[Future[None], tuple[Group, int]], copier: Copier) -> None:
        """Until the copying ends. The last pass over the whole shoot then finds most of its work done."""
        pending, looked = set(tasks), 0.0
        copied: list[Group] = []

        def look(stage: Stage = Stage.COPYING, *_: object, seconds: float = 0) -> None:
            nonlocal looked
            if not seconds and time.monotonic() < looked + _LOOK_SECONDS:
                return
            looked = time.monotonic()
            done, _rest = wait(pending, seconds)
            pending.difference_update(done)
            for task in done:
                task.result()
                copied.append(tasks[task][0])
            if ended := {tasks[task][1] for task in done} - {tasks[task][1] for task in pending}:
                copier.flush()
                self._finished |= ended
            session.progress(Stage.COPYING, len(tasks) - len(pending), len(tasks))
            if not pending and stage is not Stage.WRITING:  # or sidecars that were written would go uncounted
                raise _Copied

        with suppress(_Copied):
            if self._options.cull:
                try:
                    self._keep_up(replace(session, progress=look), copied, lambda: look(seconds=_LOOK_SECONDS))
                except (CullbridgeError, OSError, sqlite3.Error) as error:  # the last pass reports it
                    log.info("culling waits for the end of the copying: %s", error)
            while True:
                look(seconds=_LOOK_SECONDS)

    def _keep_up(self, session: Session, copied: list[Group], wait_for_more: Callable[[], None]) -> None:
        """Analysis comes first. The last pass repeats the judging, so that waits for spare time or a whole turn."""
        analyser, unjudged = Analyser(session), list[Path]()
        for _ in range(min(session.workers, len(self._groups))):
            analyser.warm_up()  # while the first files are on their way
        while True:
            while not copied:
                wait_for_more()
            turn, copied[:] = self._photos(copied[:_GROUPS_A_TURN]), copied[_GROUPS_A_TURN:]
            analyser.files(present(turn))
            unjudged += turn
            if unjudged and (not copied or len(unjudged) >= _GROUPS_A_TURN):
                self._add(session, unjudged)
                unjudged = []

    def _add(self, session: Session, photos: list[Path]) -> set[str]:
        """Cull these beside their neighbours, and give their shoots."""
        shoots = set()
        for result in add_files(session, self._root, photos):
            if isinstance(result, Outcome):
                shoots.add(result.photo.shoot)
                self._written[result.photo.id] = {one.file: one for one in self._with_earlier_writes(result).changes}
        return shoots

    def _with_earlier_writes(self, outcome: Outcome) -> Outcome:
        """A sidecar counts once, however many passes wrote it."""
        changes = {change.file: change for change in outcome.changes} | self._written.pop(outcome.photo.id, {})
        return replace(outcome, changes=list(changes.values()))

    def _photos(self, groups: Iterable[Group]) -> list[Path]:
        """Not those whose sidecar is still on the card: ours would take its name, and hide its rating."""
        disk, paths = self._disks[0], list[Path]()
        for group in groups:
            arrived = {one: copy.path for one in group.sources if (copy := one.copies.get(disk)) and copy.path}
            if all(one in arrived for one in group.sources if one.path.suffix.lower() == ".xmp"):
                paths += arrived.values()
        return sorted({path for path in paths if is_photo(path, self.folder)})

    def _to_cull(self, session: Session, photos: list[Path], options: CullOptions) -> list[Path]:
        """The new photos and the rest of their shoots. Whatever else the folder holds was not asked for."""
        all_new = {file.path for file in scan([self.folder]).files} <= set(photos)
        if all_new and self._root == self.folder:
            return [self.folder]
        shoots = self._add(session, photos)
        inside, beside = set(photos), set[Path]()
        for photo in (photo for id in shoots for photo in session.store.photos.in_shoot(id)):
            for path in (path for path in map(Path, photo.capture.files) if path.exists()):
                if path.is_relative_to(self.folder) and is_photo(path, self.folder):
                    inside.add(path)
                # A number to keep was given for this folder, and must not cost the rest of the job its keepers.
                elif path.is_relative_to(self._root) and not options.keep and photo_state(photo).culled:
                    beside.add(path)
        return [*([self.folder] if all_new else sorted(inside)), *sorted(beside)]


class _Copied(Exception):
    """It ends the culling of a part, since the whole can now be culled."""


def _check(cards: list[Path], folders: list[Path]) -> None:
    if not 0 < len(cards) <= MAX_CARDS:
        raise CullbridgeError(f"name from 1 to {MAX_CARDS} cards")
    for card in cards:
        if not card.is_dir():
            raise CullbridgeError(f"{card} is not a card or a folder")
    for one, other in combinations([*cards, *folders], 2):
        if one.is_relative_to(other) or other.is_relative_to(one):
            raise CullbridgeError(f"{one} and {other} overlap: the cards, the folder and the backup must lie apart")


@contextmanager
def _only_ingest(session: Session, folders: Sequence[Path]) -> Iterator[None]:
    """A second ingest into the same folder waits, or both would copy the same files."""
    with ExitStack() as stack:
        for folder in sorted(folders):
            lock = FileLock(state_folder() / "locks" / f"ingest-{fingerprint(str(folder))}.lock")
            while not lock.is_locked:
                try:
                    stack.enter_context(lock.acquire(timeout=_LOOK_SECONDS))
                except Timeout:
                    session.progress(Stage.COPYING, 0, 1)
        yield
