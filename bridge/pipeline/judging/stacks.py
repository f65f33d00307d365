"""Culling's questions about one shoot's photos, answered from stored features. Each answer is cached."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter
from safetensors.numpy import load

from bridge.culling import closer_look
from bridge.culling.choosing import gallery, judge
from bridge.culling.grouping import chapters, stacks
from bridge.culling.grouping.shoots import name_order
from bridge.culling.scoring.profile import Profile
from bridge.culling.shot import Shot
from bridge.culling.verdict import Verdict
from bridge.features import Features
from bridge.pipeline.analyse import Analyser, bare_shot, look_closer, with_features
from bridge.pipeline.judging import identities
from bridge.pipeline.judging.digest import culling_digest
from bridge.pipeline.session import Failure, Session, Stage
from bridge.pipeline.tasks import for_each_stack
from bridge.stable_ids import fingerprint, lasting_ids
from bridge.store.notes import read_notes
from bridge.store.people import PeopleStore
from bridge.store.photos import Capture, Photo
from bridge.store.profiles import PROFILE, load_profile

_VERDICTS = TypeAdapter(list[Verdict])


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
        self.recognises = PeopleStore(session.store).is_on(shoot, self.captures)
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
        places = {id: place for place, id in enumerate(self._facts)}
        # One order, however the stacks came about, so that they are judged the same.
        ordered = sorted((sorted(stack, key=places.__getitem__) for stack in chosen), key=lambda ids: places[ids[0]])
        self.chosen = [Stack(ids, fingerprint(self._basis, self._told(ids))) for ids in ordered]
        self._want_looks("looks", sorted(self.analyser.on_demand - {"recognition"}))
        if self.recognises or "recognition" in self.analyser.on_demand:
            self._want_looks("views", ["recognition"])  # apart, so that switching it on or off keeps the others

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
        # Where a stack's frames have gone to two shoots, its id stays with one of them.
        elsewhere = store.photos.stacked_elsewhere(set(previous.values()), self.shoot)
        lost = {stack for id, stack in elsewhere.items() if id not in self.captures}
        previous = {id: stack for id, stack in previous.items() if stack not in lost}
        groups, firsts = [stack.ids for stack in self.chosen], [stack.ids[0] for stack in self.chosen]
        stack_ids = lasting_ids(groups, previous, firsts, lambda new: store.photos.in_use("stack", new))
        if self.recognises:
            bases, by_first = (
                {stack.basis: stack.ids for stack in self.chosen},
                dict(zip(firsts, self.chosen, strict=True)),
            )
            self._who = identities.identify(self.session, self.shoot, bases, lambda ids: self.shots(by_first[ids[0]]))
        asked, self._judged = {}, []
        for stack, stack_id in zip(self.chosen, stack_ids, strict=True):
            leader = next((id for id in stack.ids if self.notes[id].leader), None)
            people = [who for id in stack.ids if (who := self._who.get(id)) and who[0]]
            asked[stack.ids[0]] = stack_id, profile, leader
            self._judged.append(fingerprint(stack.basis, taste, stack_id, leader, people))
        results = self._of_each_stack(
            "verdicts", self._judged, _verdicts, lambda stack: (self.shots(stack), *asked[stack.ids[0]])
        )
        return [verdict for result in results for verdict in _VERDICTS.validate_json(result)]

    def gallery_order(self, verdicts: Sequence[Verdict]) -> list[str]:
        """For the verdicts just given, which are the whole shoot's."""
        settings = self.session.settings.chapters
        day = [settings.model_dump(mode="json"), [self._bare[id].taken for id in self._facts]]

        def find() -> dict[str, Any]:
            looks = {id: own for stack in self.chosen for id, own in stack.looks.items()}
            shots = self.shots(Stack(list(self._facts), "", looks))
            given = [day, list(self._facts.values())]
            parts = self._cached("chapters", self.shoot, given, lambda: chapters.find_chapters(shots, settings))
            return {"order": gallery.order(shots, verdicts, parts), "chapters": parts}

        return self._cached("gallery", self.shoot, [day, self._judged], find)["order"]

    def _want_looks(self, step: str, submodels: list[str]) -> None:
        bases = [fingerprint(stack.basis, submodels) for stack in self.chosen]
        results = self._of_each_stack(step, bases, _looks, lambda stack: (self._first_pass(stack.ids), submodels))
        for stack, result in zip(self.chosen, results, strict=True):
            stack.looks = {id: stack.looks.get(id, {}) | looks for id, looks in json.loads(result).items()}

    def _of_each_stack(
        self, step: str, bases: Sequence[str], work: Callable[..., bytes], arguments: Callable[[Stack], tuple]
    ) -> list[bytes]:
        """A step's result for each chosen stack. It is worked out only where the basis is new."""
        results, stage = self.session.store.results, Stage.JUDGING if step == "verdicts" else Stage.STACKING
        basis_of = {stack.ids[0]: basis for stack, basis in zip(self.chosen, bases, strict=True)}
        known = results.get(step, basis_of)
        due = [stack for stack in self.chosen if basis_of[stack.ids[0]] not in known]
        fresh = {stack.ids[0]: result for stack, result in for_each_stack(self.session, stage, work, due, arguments)}
        results.put(step, [(first, basis_of[first], result) for first, result in fresh.items()])
        return [fresh.get(first) or known[basis] for first, basis in basis_of.items()]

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


def _looks(shots: Sequence[Shot], submodels: Sequence[str]) -> bytes:
    return json.dumps(closer_look.wanted(shots, submodels)).encode()


def _verdicts(shots: Sequence[Shot], stack_id: str, profile: Profile, leader: str | None) -> bytes:
    return _VERDICTS.dump_json(judge.judge_stack(shots, stack_id, profile, leader))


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
