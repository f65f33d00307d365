"""Topics as keywords in the sidecars."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bridge.library import PHOTOS_A_TURN, Outcome, Session, Stage, carry_out, outcome, write_sidecars
from bridge.sidecars.writer import Writer
from bridge.store.notes import read_notes, set_notes
from bridge.store.photos import Capture, Photo
from bridge.topics.archive import Archive

_CHUNK = 2000


def write_keywords(session: Session, archive: Archive, wanted: bool = True) -> Iterator[Outcome]:
    """Give each photo its topic as a keyword under Topics, or take ours away again."""
    store = session.store
    # Lightroom and darktable both split a keyword at a comma.
    names = [f"Topics|{topic.name.replace(', ', ' + ')}" for topic in archive.survey.topics]
    for start in range(0, len(archive.captures), _CHUNK):
        rows = range(start, min(start + _CHUNK, len(archive.captures)))
        entries = _entries(session, [archive.captures[row] for row in rows])
        topics = archive.survey.topic_of[rows]
        keywords = {entry.id: [names[topic]] if wanted else [] for entry, topic in zip(entries, topics, strict=True)}
        notes = read_notes(store, (entry.id for entry in entries))
        culled = [entry for entry in entries if entry.verdict]
        _remember(session, culled, keywords)
        yield from write_sidecars(session, culled)
        unculled = [entry.capture for entry in entries if not entry.verdict and (wanted or notes[entry.id].keywords)]
        yield from _write_unculled(session, unculled, keywords)


def _write_unculled(session: Session, captures: Sequence[Capture], keywords: dict[str, list[str]]) -> Iterator[Outcome]:
    with Writer(session.settings.sidecars) as writer:
        for start in range(0, len(captures), PHOTOS_A_TURN):
            session.progress(Stage.WRITING, start, len(captures))
            with session.store.turn_to_write():
                entries = _entries(session, captures[start : start + PHOTOS_A_TURN])
                plans = [(e, writer.plan(e.capture.files, e.verdict, e.memo, keywords[e.id])) for e in entries]
                done = carry_out(session.store, writer, plans)
                # Afterwards, so that a removal that failed is tried again.
                _remember(session, [e for e, plan in done if keywords[e.id] or not plan.problems], keywords)
            yield from (outcome(entry, plan) for entry, plan in done)
    session.progress(Stage.WRITING, len(captures), len(captures))


def _remember(session: Session, entries: Sequence[Photo], keywords: dict[str, list[str]]) -> None:
    """Every later write of these photos' sidecars then keeps the keywords."""
    with session.store.transaction():
        for entry in entries:
            set_notes(session.store, [entry.id], keywords=keywords[entry.id])


def _entries(session: Session, captures: Sequence[Capture]) -> list[Photo]:
    stored = session.store.photos.get(capture.id for capture in captures)
    return [replace(stored.get(capture.id) or Photo(capture, "", None), capture=capture) for capture in captures]
