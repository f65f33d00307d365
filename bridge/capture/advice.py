"""What to tell a photographer whose subject is still in the chair."""

from bridge.culling.verdict import Bucket, Verdict


def needs_another(verdict: Verdict) -> bool:
    """Whether something is wrong with the frame itself. Losing to a better twin is no reason to shoot again."""
    return verdict.bucket is not Bucket.KEEP and bool(set(verdict.faults) - {"duplicate"})


def advice(verdict: Verdict) -> str:
    if needs_another(verdict):
        return f"{verdict.reasons[0]}: shoot again"  # a frame's own faults come first among its reasons
    return "; ".join(verdict.reasons[:2])
