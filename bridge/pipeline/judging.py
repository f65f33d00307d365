"""Stacks and verdicts from stored features. Only what has changed is worked out again, and only caches are written."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, TypeAdapter

from bridge.culling.choosing import judge
from bridge.culling.grouping.chapters import find_chapters
from bridge.culling.grouping.shoots import name_order
from bridge.culling.grouping.stacks import find_stacks
from bridge.culling.shot import Shot
from bridge.culling.verdict import Verdict
from bridge.pipeline.analyse import Analyser, bare_shot
from bridge.pipeline.session import Session, Stage
from bridge.pipeline.stable_ids import fingerprint, lasting_ids
from bridge.store.errors import reading_back
from bridge.store.notes import read_notes
from bridge.store.photos import Capture
from bridge.store.profiles import PROFILE, load_profile

_VERDICTS = TypeAdapter(list[Verdict])


class Judging:
    """Analysed photos of one shoot, with what the store holds about them. Stacks are lists of photo ids."""

    def __init__(self, session: Session, captures: Sequence[Capture]) -> None:
        self.session = session
        self.captures = {capture.id: capture for capture in captures}
        self.previous = session.store.photos.get(self.captures)
        self.notes = read_notes(session.store, self.captures)
        self._analyser = Analyser(session)
        self._bare = {id: bare_shot(capture, self.notes[id].burst) for id, capture in self.captures.items()}

    def shots(self, ids: Sequence[str]) -> list[Shot]:
        return self._analyser.shots([self.captures[id] for id in ids], self.notes)

    def stacks(self) -> list[list[str]]:
        """By what the photos show, except where the photographer has split or merged."""
        settings = self.session.settings.culling
        stacks = self._drafted(
            "stacks", settings, lambda shots: [[s.id for s in stack] for stack in find_stacks(shots, settings)]
        )
        return pinned(stacks, {id: note.pin for id, note in self.notes.items() if note.pin})

    def chapters(self) -> dict[str, int]:
        settings = self.session.settings.chapters
        return self._drafted("chapters", settings, lambda shots: find_chapters(shots, settings))

    def verdicts(self, stacks: Sequence[Sequence[str]], profile_name: str) -> list[Verdict]:
        store = self.session.store
        profile = load_profile(store, profile_name)
        common = fingerprint(judge.VERSION, self._analyser.stamps, PROFILE.dump_python(profile, mode="json"))
        previous = {id: entry.verdict.stack for id, entry in self.previous.items() if entry.verdict}
        # One order, however the stack came about, so that it is judged the same.
        stacks = [sorted(stack, key=self._place) for stack in stacks]
        firsts = [stack[0] for stack in stacks]
        stack_ids = lasting_ids(stacks, previous, firsts, lambda new: store.photos.in_use("stack", new))
        drafts, fresh = store.results.get("verdicts", firsts), []
        verdicts: list[Verdict] = []
        for stack, stack_id in zip(stacks, stack_ids, strict=True):
            leader = next((id for id in stack if self.notes[id].leader), None)
            basis = fingerprint(common, stack_id, leader, self._facts(stack))
            if basis not in drafts:
                self.session.progress(Stage.JUDGING, len(verdicts), len(self.captures))
                judged = judge.judge_stack(self.shots(stack), stack_id, profile, leader)
                drafts[basis] = _VERDICTS.dump_json(judged)
                fresh.append((stack[0], basis, drafts[basis]))
            with reading_back():
                verdicts += _VERDICTS.validate_json(drafts[basis])
        store.results.put("verdicts", fresh)
        return verdicts

    def _drafted(self, step: str, settings: BaseModel, work: Callable[[list[Shot]], Any]) -> Any:
        """The result of a step over all these photos, from the store if it was given the same before."""
        ids, drafts = list(self.captures), self.session.store.results
        basis = fingerprint(judge.VERSION, self._analyser.stamps, settings.model_dump(mode="json"), self._facts(ids))
        draft = drafts.get(step, ids[:1]).get(basis)
        if draft is None:
            self.session.progress(Stage.JUDGING, 0, len(ids))
            draft = json.dumps(work(self.shots(ids))).encode()
            drafts.put(step, [(ids[0], basis, draft)])
        with reading_back():
            return json.loads(draft)

    def _place(self, id: str) -> tuple[float, tuple[str, str]]:
        return self._bare[id].taken or 0.0, name_order(self._bare[id])

    def _facts(self, ids: Sequence[str]) -> list[object]:
        """All that culling is told about these photos."""
        return [(self.captures[id].digest, *vars(self._bare[id]).values()) for id in ids]


def pinned(stacks: Sequence[Sequence[str]], pins: Mapping[str, str]) -> list[list[str]]:
    """Regroup by the photographer's pins. A frame without one stays with the frame before it."""
    groups: dict[str | int, list[str]] = defaultdict(list)
    for index, stack in enumerate(stacks):
        key = next((pins[id] for id in stack if id in pins), index)
        for id in stack:
            key = pins.get(id, key)
            groups[key].append(id)
    return list(groups.values())
