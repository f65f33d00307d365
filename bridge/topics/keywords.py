"""Topics as keywords in the sidecars."""

from collections.abc import Iterator, Mapping, Sequence

from bridge.pipeline.session import Session
from bridge.pipeline.write import Outcome, annotate
from bridge.store.notes import read_notes, set_notes
from bridge.topics.archive import Archive

_CHUNK = 2000


def write_keywords(session: Session, archive: Archive, wanted: bool = True) -> Iterator[Outcome]:
    """Give each photo its topic as a keyword under Topics, or take ours away again."""
    # Lightroom and darktable both split a keyword at a comma.
    names = [f"Topics|{topic.name.replace(', ', ' + ')}" for topic in archive.survey.topics]
    for start in range(0, len(archive.captures), _CHUNK):
        rows = range(start, min(start + _CHUNK, len(archive.captures)))
        captures, topics = [archive.captures[row] for row in rows], archive.survey.topic_of[rows]
        had = {id: notes.keywords for id, notes in read_notes(session.store, (one.id for one in captures)).items()}
        new = {one.id: [names[topic]] if wanted else [] for one, topic in zip(captures, topics, strict=True)}
        due = [one for one in captures if wanted or had[one.id]]
        _remember(session, new)
        outcomes = annotate(session, due, {one.id: {} for one in due})
        if not wanted:  # a removal that failed is to be tried again
            _remember(session, {one.photo.id: had[one.photo.id] for one in outcomes if one.failures})
        yield from outcomes


def _remember(session: Session, keywords: Mapping[str, Sequence[str]]) -> None:
    """Every later write of these photos' sidecars then keeps the keywords."""
    with session.store.transaction():
        for id, own in keywords.items():
            set_notes(session.store, [id], keywords=own)
