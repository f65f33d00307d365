"""Stacks and verdicts from stored features. Only what has changed is worked out again, and only caches are written."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter

from bridge.culling import judge
from bridge.culling.shoots import split_shoots
from bridge.culling.shot import Shot
from bridge.culling.stacks import find_stacks
from bridge.culling.verdict import Verdict
from bridge.pipeline.analyse import Analyser, bare_shot
from bridge.pipeline.lasting import fingerprint, lasting_ids
from bridge.pipeline.notes import read_notes
from bridge.pipeline.profiles import PROFILE, load_profile
from bridge.pipeline.session import Session, Stage
from bridge.store.photos import Capture

_VERDICTS = TypeAdapter(list[Verdict])


def into_shoots(captures: Sequence[Capture]) -> list[list[Capture]]:
    by_id = {capture.id: capture for capture in captures}
    return [[by_id[shot.id] for shot in shoot] for shoot in split_shoots([bare_shot(photo) for photo in captures])]


class Judging:
    """Analysed photos of one shoot, with what the store holds about them. Stacks are lists of photo ids."""

    def __init__(self, session: Session, captures: Sequence[Capture]) -> None:
        self.session = session
        self.captures = {capture.id: capture for capture in captures}
        self.previous = session.store.photos.get(self.captures)
        self.notes = read_notes(session.store, self.captures)
        self._analyser = Analyser(session)
        self._shots: dict[str, Shot] = {}

    def shots(self, ids: Sequence[str]) -> list[Shot]:
        lacking = [self.captures[id] for id in ids if id not in self._shots]
        self._shots.update((shot.id, shot) for shot in self._analyser.shots(lacking, self.notes))
        return [self._shots[id] for id in ids]

    def stacks(self) -> list[list[str]]:
        """By what the photos show, except where the photographer has split or merged."""
        ids, settings, drafts = list(self.captures), self.session.settings.culling, self.session.store.drafts
        basis = fingerprint(judge.VERSION, self._analyser.stamps, settings.model_dump(mode="json"), self._facts(ids))
        draft = drafts.get("stacks", ids[:1]).get(basis)
        if draft is None:
            draft = json.dumps([[shot.id for shot in stack] for stack in find_stacks(self.shots(ids), settings)])
            drafts.put("stacks", [(ids[0], basis, draft)])
        return pinned(json.loads(draft), {id: note.pin for id, note in self.notes.items() if note.pin})

    def verdicts(self, stacks: Sequence[Sequence[str]], profile_name: str) -> list[Verdict]:
        store = self.session.store
        profile = load_profile(store, profile_name)
        common = fingerprint(judge.VERSION, self._analyser.stamps, PROFILE.dump_python(profile, mode="json"))
        previous = {id: entry.verdict.stack for id, entry in self.previous.items() if entry.verdict}
        # One order, however the stack came about, so that it is judged the same.
        stacks = [sorted(stack, key=self._place) for stack in stacks]
        firsts = [stack[0] for stack in stacks]
        stack_ids = lasting_ids(stacks, previous, firsts, lambda new: store.photos.in_use("stack", new))
        drafts, fresh = store.drafts.get("verdicts", firsts), []
        verdicts: list[Verdict] = []
        for stack, stack_id in zip(stacks, stack_ids, strict=True):
            leader = next((id for id in stack if self.notes[id].leader), None)
            basis = fingerprint(common, stack_id, leader, self._facts(stack))
            if basis not in drafts:
                self.session.progress(Stage.JUDGING, len(verdicts), len(self.captures))
                judged = judge.judge_stack(self.shots(stack), stack_id, profile, leader)
                drafts[basis] = _VERDICTS.dump_json(judged).decode()
                fresh.append((stack[0], basis, drafts[basis]))
            verdicts += _VERDICTS.validate_json(drafts[basis])
        store.drafts.put("verdicts", fresh)
        return verdicts

    def _place(self, id: str) -> tuple[float, str]:
        return self.captures[id].taken or 0.0, self.captures[id].path

    def _facts(self, ids: Sequence[str]) -> list[object]:
        """All that culling is told about these photos."""
        return [(self.captures[id].digest, vars(bare_shot(self.captures[id], self.notes[id].burst))) for id in ids]


def pinned(stacks: Sequence[Sequence[str]], pins: Mapping[str, str]) -> list[list[str]]:
    """Regroup by the photographer's pins. A frame without one stays with the frame before it."""
    groups: dict[str | int, list[str]] = defaultdict(list)
    for index, stack in enumerate(stacks):
        key = next((pins[id] for id in stack if id in pins), index)
        for id in stack:
            key = pins.get(id, key)
            groups[key].append(id)
    return list(groups.values())
