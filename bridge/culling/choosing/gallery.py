"""The order in which a shoot's photos enter a gallery. Its first N are the best gallery of N."""

from collections.abc import Mapping, Sequence

from bridge.culling.shot import Shot
from bridge.culling.verdict import Bucket, Verdict


def order(shots: Sequence[Shot], verdicts: Sequence[Verdict], chapters: Mapping[str, int]) -> list[str]:
    """The ids of all photos that are not rejected. `chapters` gives each photo's part of the day."""
    usable = [verdict for verdict in verdicts if verdict.bucket is not Bucket.REJECT]
    return [one.photo for one in sorted(usable, key=lambda one: (one.bucket is not Bucket.KEEP, one.rank, -one.score))]
