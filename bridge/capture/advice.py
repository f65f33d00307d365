"""What to tell a photographer whose subject is still in the chair."""

from typing import NamedTuple

from bridge.culling.verdict import Bucket, Verdict


class Advice(NamedTuple):
    advice: str
    again: bool  # whether to shoot again


def has_fault(verdict: Verdict) -> bool:
    """Losing to a better twin is no fault."""
    return verdict.bucket is not Bucket.KEEP and bool(set(verdict.faults) - {"duplicate"})


def advise(verdict: Verdict, burst_has_keeper: bool) -> Advice:
    """One blink in a burst is no reason to shoot again."""
    if not has_fault(verdict):
        return Advice("; ".join(verdict.reasons[:2]), False)
    fault = verdict.reasons[0]  # a frame's own faults come first among its reasons
    if burst_has_keeper:
        return Advice(f"{fault}, but the burst has a keeper", False)
    return Advice(f"{fault}: shoot again", True)
