"""Learn a photographer's taste, from their marks to a stored profile."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bridge.culling.scoring import traits
from bridge.pipeline.analyse import Analyser
from bridge.pipeline.reports.lookup import stacked_shots
from bridge.pipeline.session import Failure, Session
from bridge.sidecars.marks import Marks
from bridge.store.notes import read_notes
from bridge.store.photos import Capture
from bridge.store.profiles import check_name, profile_names, save_profile
from bridge.taste.fit import StackChoices
from bridge.taste.mark_scale import Meaning, our_scale, told
from bridge.taste.ratings import Ratings, from_culls, from_sources
from bridge.taste.training_labels import Decision, decide, reading
from bridge.taste.validation import Taste, learn_taste, require_enough
from bridge.taste.words import values

_SUITS = 0.6  # the agreement from which a profile is plainly better than chance


@dataclass
class Lesson:
    lines: list[str] = field(default_factory=list)  # for the photographer
    failures: list[Failure] = field(default_factory=list)


def learn(
    session: Session,
    name: str,
    sources: Sequence[Path] = (),
    marked: Mapping[Path, Marks] | None = None,
    keep: str | None = None,
    drop: str | None = None,
    say: Callable[[str], None] = lambda line: None,
    advice: str = "",
) -> Lesson:
    """`sources` are resolved folders and catalogs; with neither them nor `marked`, those of last time are read again.

    `keep` and `drop` say what marks mean, and are remembered. `say` hears each line as soon as it is known.
    `advice` follows the lines on how the marks were read.
    """
    check_name(name)
    lesson, remembered = Lesson(), session.store.documents("taste")
    meaning = _meaning(session, name, keep, drop)

    def tell(*lines: str) -> None:
        lesson.lines += lines
        for line in lines:
            say(line)

    given = bool(sources or marked)
    if not given:
        sources = [Path(path) for path in remembered.get(name.casefold()) or []]
    ratings = from_sources(session, sources, marked or {})
    culled = list(from_culls(session, name.casefold() if given else None, ratings.photos))
    ratings.photos |= {rating.capture.id: rating for rating in culled}
    unasked = {rating.capture.id for rating in culled if given and not rating.correction}
    decisions = decide(ratings.photos.values(), meaning, our_scale(session.settings.sidecars))
    leaders = {id for id, note in read_notes(session.store, decisions).items() if note.leader}
    tell(*reading([one for id, one in decisions.items() if id not in unasked], len(leaders)), *filter(None, [advice]))
    if ratings.absent:
        tell(f"Left out, since the files are not where the catalog says: {ratings.absent:,}. Is a drive unplugged?")
    sides = [decision.kept for decision in decisions.values()]
    require_enough(sides.count(True) + len(leaders), sides.count(False) + len(leaders))  # before the slow part

    captures, failures = Analyser(session).analyse(_near_decisions(ratings, decisions, leaders))
    lesson.failures = ratings.failures + failures
    stacks = list(_choices(session, captures, decisions, leaders))
    taste = learn_taste(stacks)
    tell(*_outcome(session, name, taste, stacks))
    if taste.better:
        with session.store.transaction():
            save_profile(session.store, name, taste.profile)
            remembered.put(name.casefold(), [str(path) for path in sources])
    return lesson


def _meaning(session: Session, name: str, keep: str | None, drop: str | None) -> Meaning:
    """The profile's own, else the one last given for any profile, else the scale that we write."""
    meanings = session.store.documents("meaning")
    stored = meanings.get(name.casefold()) or meanings.get("")
    meaning = Meaning(**stored) if stored else our_scale(session.settings.sidecars)
    if keep is not None or drop is not None:
        meaning = told(keep, drop, meaning)
        with session.store.transaction():
            meanings.update({name.casefold(): vars(meaning), "": vars(meaning)})
    return meaning


def _near_decisions(ratings: Ratings, decisions: Mapping[str, Decision], leaders: set[str]) -> list[Capture]:
    """Every photo of a folder that holds a decision, since a frame is measured against its neighbours."""
    folder = {id: Path(rating.capture.path).parent for id, rating in ratings.photos.items()}
    wanted = {folder[id] for id, decision in decisions.items() if decision.kept is not None or id in leaders}
    return [rating.capture for id, rating in ratings.photos.items() if folder[id] in wanted]


def _choices(
    session: Session, captures: Sequence[Capture], decisions: Mapping[str, Decision], leaders: set[str]
) -> Iterator[StackChoices]:
    for stack in stacked_shots(session, captures):
        made = [decisions[shot.id] for shot in stack]
        if any(shot.id in leaders for shot in stack):  # they chose a best frame, over all that they did not keep
            made = [
                Decision(shot.id in leaders, one.term, correction=True) if one.kept is None else one
                for shot, one in zip(stack, made, strict=True)
            ]
        if rows := [place for place, one in enumerate(made) if one.kept is not None]:
            kept = np.array([made[place].kept for place in rows])
            yield StackChoices(traits.table(stack)[rows], kept, any(made[place].correction for place in rows))


def _outcome(session: Session, name: str, taste: Taste, stacks: Sequence[StackChoices]) -> Iterator[str]:
    table = np.concatenate([stack.table for stack in stacks])
    yield (
        f"From {len(table):,} decisions in {len(stacks):,} stacks: on stacks that it had not seen, the new profile "
        f"orders photos as you did {taste.agreement:.0%} of the time, and the built-in one {taste.built_in:.0%}."
    )
    if not taste.better:
        staying = f"the profile {name!r} stays as it was" if name.casefold() in profile_names(session.store) else ""
        outcome = staying or "no profile was saved"
        if taste.stacks_needed:
            more = (taste.stacks_needed - len(stacks)) // 10 * 10 + 10
            yield f"That lead could be luck, so {outcome}. Rate about {more:,} more pictures, and learn again."
        elif taste.built_in >= _SUITS:
            yield f"The built-in profile already suits you as well, so {outcome}."
        else:
            yield f"Neither does much better than chance, so {outcome}. You may choose by things that it cannot see."
        return
    yield from (f"  {line}" for line in values(taste.profile, table))
    if taste.keep_rate is not None:
        yield f"  You keep a frame from {taste.keep_rate:.0%} of your stacks, and the profile aims at the same."
    in_use = name.casefold() == session.settings.profile.casefold()
    yield f"Saved the profile {name!r}. " + ("Culls use it from now on." if in_use else "Choose it for a cull.")
