"""Which baselines are whose, among files of one kind that hold no record of ours, such as two copies of a JPEG.

They go by the marks and not by the name, which may change.
"""

from collections.abc import Mapping, Sequence

from bridge.photos.stamps import Stamp
from bridge.sidecars.ownership.choices import Baselines
from bridge.sidecars.sources import Source


def hand_out(
    known: list[Baselines], copies: Sequence[Source], seen: Mapping[str, Stamp], stamps: Mapping[str, Stamp]
) -> None:
    """Gives each copy the baselines that fit it. The rest go to the copies that may have changed, the newest first."""
    fitting = {copy: next(filter(copy.has_marks, known), None) for copy in copies}
    spare = (old for old in known if all(old is not used for used in fitting.values()))
    untouched = [copy for copy in copies if copy.path in seen and seen[copy.path] == stamps.get(copy.path)]
    for copy in sorted(copies, key=lambda copy: (fitting[copy] is not None, -copy.saved)):
        old = fitting[copy]
        like_a_twin = copy.path in seen and any(old is fitting[twin] for twin in untouched)  # perhaps only now
        if copy not in untouched and (old is None or like_a_twin):
            old = next(spare, old)
        copy.baselines = dict(old or {})


def to_remember(copies: Sequence[Source]) -> list[Baselines]:
    """The different baselines of those that we only read. A photo without marks counts beside a twin that has some."""
    held: list[Baselines] = []
    for copy in copies:
        if not copy.wanted and (copy.baselines or copy.inside) and copy.baselines not in held:
            held.append(copy.baselines)
    return held if any(held) else []
