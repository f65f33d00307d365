"""Culling's questions about one shoot's photos, answered from stored features. Each answer is cached."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from pydantic import TypeAdapter
from safetensors.numpy import load

from bridge.code_digest import code_digest, data_digest
from bridge.culling import closer_look
from bridge.culling.choosing import gallery, judge
from bridge.culling.grouping import chapters, stacks
from bridge.culling.grouping.shoots import name_order
from bridge.culling.shot import Shot
from bridge.culling.verdict import Verdict
from bridge.features import Features
from bridge.pipeline.analyse import Analyser, bare_shot, look_closer, with_features
from bridge.pipeline.judging import identities
from bridge.pipeline.session import Failure, Session, Stage
from bridge.stable_ids import fingerprint, lasting_ids
from bridge.store.notes import read_notes
from bridge.store.photos import Capture, Photo
from bridge.store.profiles import PROFILE, load_profile

_VERDICTS = TypeAdapter(list[Verdict])


@cache
def culling_digest() -> str:
    """It changes with the code, the rules and the weights that decide a verdict."""
    modules = (module.__name__ for module in (closer_look, gallery, judge, chapters, stacks))
    return code_digest(*modules) + data_digest("*.json", "ensemble*", "moments*")


@dataclass
class Stack:
    ids: list[str]  # in the order of taking
    basis: str  # a fingerprint of all that culling is told about them
    # By photo and on-demand submodel, the photo whose result it is judged with: itself, or for the scene its stand-in.
    looks: dict[str, dict[str, str]] = field(default_factory=dict)


class Judging:
    """Analysed photos of one shoot, with what the store holds about them. It writes nothing but caches.

    `notes` are changes to the photos' stored notes, by id. `known` are stored photos that the caller has read already.
    """

    def __init__(
        self,
        session: Session,
        captures: Sequence[Capture],
        shoot: str = "",
        notes: Mapping[str, Mapping[str, Any]] | None = None,
        analyser: Analyser | None = None,
        known: Mapping[str, Photo] | None = None,
    ) -> None:
        self.session, self.shoot, self.analyser = session, shoot, analyser or Analyser(session)
        self.captures = {capture.id: capture for capture in captures}
        self._known = known or {}
        self.stored_notes = read_notes(session.store, self.captures)
        self.notes = self.stored_notes | {
            id: replace(self.stored_notes[id], **new) for id, new in (notes or {}).items()
        }
        self._bare = {id: bare_shot(capture, self.notes[id].burst) for id, capture in self.captures.items()}
        # In one order, so that what was cached is found however the photos were listed.
        self._facts = {
            id: repr((self.captures[id].digest, replace(self._bare[id], taken=None)))
            for id in sorted(self._bare, key=self._place)
        }
        self._basis = fingerprint(culling_digest(), self.analyser.stamps)
        self._stamp = self.analyser.stamp_of
        self.recognises = identities.is_on(session.store, shoot, self.captures)
        self._who: Mapping[str, tuple[tuple[str | None, ...], tuple[str, ...]]] = {}
        self._judged: list[str] = []  # the basis of each stack's verdicts
        self.chosen: list[Stack] = []  # the stacks to judge

    @cached_property
    def previous(self) -> dict[str, Photo]:
        """As stored. A search never asks for them."""
        return self.session.store.photos.refreshed(self.captures, self._known)

    def stacks(self) -> list[list[str]]:
        """By what the photos show, except where the photographer has split or merged."""
        settings, ids = self.session.settings.culling, list(self._facts)

        def find() -> list[list[str]]:
            return [[shot.id for shot in stack] for stack in stacks.find_stacks(self._first_pass(ids), settings)]

        found = self._cached("stacks", ids[0], [settings.model_dump(mode="json"), self._told(ids)], find)
        return pinned(found, {id: note.pin for id, note in self.notes.items() if note.pin})

    def choose(self, chosen: Sequence[Sequence[str]]) -> None:
        """Name the stacks to judge, and work out which of their frames need a closer look."""
        results, on = self.session.store.results, self.analyser.on_demand
        on = on | {"recognition"} if self.recognises else on
        places = {id: place for place, id in enumerate(self._facts)}
        # One order, however the stack came about, so that it is judged the same.
        ordered = [sorted(stack, key=places.__getitem__) for stack in chosen]
        known, fresh = results.get("looks", (ids[0] for ids in ordered)), []
        self.chosen = [Stack(ids, fingerprint(self._basis, sorted(on), self._told(ids))) for ids in ordered]
        for done, stack in enumerate(self.chosen):
            if stack.basis not in known:
                self.session.progress(Stage.STACKING, done, len(self.chosen))
                known[stack.basis] = json.dumps(
                    closer_look.wanted(self._first_pass(stack.ids), on) if on else {}
                ).encode()
                fresh.append((stack.ids[0], stack.basis, known[stack.basis]))
            stack.looks = json.loads(known[stack.basis])
        results.put("looks", fresh)

    def shots(self, stack: Stack) -> list[Shot]:
        """With exactly the features that it is judged by, whatever else is cached."""
        first = self.analyser.stored([self.captures[id] for id in stack.ids])
        closer, shots = self._closer(stack.looks), []
        for id in stack.ids:
            shot = with_features(self._bare[id], first[self.captures[id].digest] | closer[id])
            shots.append(replace(shot, identities=who[0], key_people=who[1]) if (who := self._who.get(id)) else shot)
        return shots

    def closer_features(self, name: str) -> Iterator[tuple[Capture, Features]]:
        """One on-demand submodel's result, for each photo of the chosen stacks that has one."""
        looks = {id: {name: own[name]} for stack in self.chosen for id, own in stack.looks.items() if name in own}
        return ((self.captures[id], load(packed[name])) for id, packed in self._closer(looks).items())

    def verdicts(self, profile_name: str) -> list[Verdict]:
        """Of the chosen stacks, each on its merits."""
        store = self.session.store
        profile = load_profile(store, profile_name)
        taste = fingerprint(PROFILE.dump_python(profile, mode="json"))
        previous = {id: photo.verdict.stack for id, photo in self.previous.items() if photo.verdict}
        groups, firsts = [stack.ids for stack in self.chosen], [stack.ids[0] for stack in self.chosen]
        stack_ids = lasting_ids(groups, previous, firsts, lambda new: store.photos.in_use("stack", new))
        if self.recognises:
            bases, by_first = (
                {stack.basis: stack.ids for stack in self.chosen},
                dict(zip(firsts, self.chosen, strict=True)),
            )
            self._who = identities.identify(store, self.shoot, bases, lambda ids: self.shots(by_first[ids[0]]))
        known, fresh, self._judged = store.results.get("verdicts", firsts), [], []
        verdicts: list[Verdict] = []
        for stack, stack_id in zip(self.chosen, stack_ids, strict=True):
            leader = next((id for id in stack.ids if self.notes[id].leader), None)
            basis = fingerprint(stack.basis, taste, stack_id, leader, [self._who.get(id) for id in stack.ids])
            if basis not in known:
                self.session.progress(Stage.JUDGING, len(verdicts), len(self.captures))
                known[basis] = _VERDICTS.dump_json(judge.judge_stack(self.shots(stack), stack_id, profile, leader))
                fresh.append((stack.ids[0], basis, known[basis]))
            verdicts += _VERDICTS.validate_json(known[basis])
            self._judged.append(basis)
        store.results.put("verdicts", fresh)
        return verdicts

    def gallery_order(self, verdicts: Sequence[Verdict]) -> list[str]:
        """For the verdicts just given, which are the whole shoot's."""
        settings = self.session.settings.chapters

        def find() -> dict[str, Any]:
            shots = [shot for stack in self.chosen for shot in self.shots(stack)]
            parts = chapters.find_chapters(shots, settings)
            return {"order": gallery.order(shots, verdicts, parts), "chapters": parts}

        given = [settings.model_dump(mode="json"), self._judged, [self._bare[id].taken for id in self._facts]]
        return self._cached("gallery", self.shoot, given, find)["order"]

    def _wanted(self) -> Iterator[tuple[Capture, set[str]]]:
        for stack in self.chosen:
            for id, looks in stack.looks.items():
                yield self.captures[id], {name for name, source in looks.items() if source == id}

    def _settle_looks(self) -> None:
        """A look that failed is done without. The basis says so, and the stack is judged again once it succeeds."""
        features, digests = self.session.store.features, defaultdict(set)
        for capture, names in self._wanted():
            for name in names:
                digests[name].add(capture.digest)
        there = {name: features.complete(wanted, {name: self._stamp(name)}) for name, wanted in digests.items()}
        for stack in self.chosen:
            stack.looks = {
                id: {name: source for name, source in looks.items() if self.captures[source].digest in there[name]}
                for id, looks in stack.looks.items()
            }
            taken = sorted({name for looks in stack.looks.values() for name in looks})
            stack.basis = fingerprint(stack.basis, stack.looks, list(map(self._stamp, taken)))

    def _closer(self, looks: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, bytes]]:
        """By photo, the packed results of these looks."""
        found: dict[str, dict[str, bytes]] = defaultdict(dict)
        for name in {name for own in looks.values() for name in own}:
            sources = {id: self.captures[own[name]] for id, own in looks.items() if name in own}
            stored = self.session.store.features.get(
                {one.digest for one in sources.values()}, {name: self._stamp(name)}
            )
            if not all(stored[one.digest] for one in sources.values()):  # a damaged row
                stored = Analyser(self.session, [name]).stored(list(sources.values()))
            for id, source in sources.items():
                found[id][name] = stored[source.digest][name]
        return found

    def _first_pass(self, ids: Sequence[str]) -> list[Shot]:
        return self.analyser.shots([self.captures[id] for id in ids], self.notes)

    def _cached(self, step: str, name: str, given: object, work: Callable[[], Any]) -> Any:
        results, basis = self.session.store.results, fingerprint(self._basis, given)
        if (result := results.get(step, [name]).get(basis)) is None:
            self.session.progress(Stage.STACKING if step == "stacks" else Stage.JUDGING, 0, len(self.captures))
            result = json.dumps(work()).encode()
            results.put(step, [(name, basis, result)])
        return json.loads(result)

    def _told(self, ids: Sequence[str]) -> object:
        """What culling is told of them. Times count from the first, so a fixed clock keeps its stacks' verdicts."""
        times = [self._bare[id].taken for id in ids]
        first = next(filter(None, times), 0)
        return [self._facts[id] for id in ids], [time and round(time - first, 4) for time in times]

    def _place(self, id: str) -> tuple[float, tuple[str, str]]:
        return self._bare[id].taken or 0.0, name_order(self._bare[id])


def second_pass(session: Session, judgings: Sequence[Judging], only: set[str] | None = None) -> list[Failure]:
    """Take the closer looks that the chosen stacks need, all in one batch so that the workers stay busy."""
    wanted = [(capture, names & (only or names)) for judging in judgings for capture, names in judging._wanted()]
    failures = look_closer(session, wanted)
    for judging in judgings:
        judging._settle_looks()
    return failures


def last_gallery(session: Session, shoot: str) -> tuple[list[str], dict[str, int]]:
    """The gallery order and each photo's chapter, from when the whole shoot was last judged. Empty if lost."""
    found = json.loads(session.store.results.last("gallery", shoot) or "{}")
    return found.get("order", []), found.get("chapters", {})


def pinned(found: Sequence[Sequence[str]], pins: Mapping[str, str]) -> list[list[str]]:
    """Regroup by the photographer's pins. A frame without one stays with the frame before it."""
    groups: dict[str | int, list[str]] = defaultdict(list)
    for index, stack in enumerate(found):
        key = next((pins[id] for id in stack if id in pins), index)
        for id in stack:
            key = pins.get(id, key)
            groups[key].append(id)
    return list(groups.values())
