"""Each person's frames, the best of them first."""

from collections import defaultdict
from collections.abc import Iterable

from bridge.culling.rules import RULES
from bridge.culling.verdict import Bucket, Eyes, Verdict


def frames_by_person(verdicts: Iterable[Verdict]) -> dict[str, list[Verdict]]:
    """First come sound frames, then those in which they are no bystander, look up with open eyes, and are alone."""
    found = defaultdict(list)
    for verdict in verdicts:
        company = sum(not face.bystander for face in verdict.faces) > 1
        for face in verdict.faces:
            if face.identity:
                unseen = face.eyes is Eyes.CLOSED or abs(face.pose[0]) > RULES.recognition.clear_turn[0]
                faults = verdict.bucket is Bucket.REJECT, face.bystander, face.blinking, unseen, company
                found[face.identity].append(((*faults, verdict.spare, -verdict.score, verdict.photo), verdict))
    return {person: [verdict for _, verdict in sorted(frames)] for person, frames in found.items()}


def best_of_each(verdicts: Iterable[Verdict], count: int) -> dict[str, list[str]]:
    """For each person, the ids of at most `count` photos. None is a reject, or has them as a bystander."""
    return {
        person: [verdict.photo for verdict in frames if _shows(verdict, person)][:count]
        for person, frames in frames_by_person(verdicts).items()
    }


def _shows(verdict: Verdict, person: str) -> bool:
    counts = any(face.identity == person and not face.bystander for face in verdict.faces)
    return counts and verdict.bucket is not Bucket.REJECT
