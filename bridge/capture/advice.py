"""What to tell a photographer whose subject is still in the chair."""

from typing import NamedTuple

from bridge.culling.verdict import Bucket, Verdict


class Advice(NamedTuple):
    advice: str
    again: bool  # whether to shoot again


def advise(verdict: Verdict, burst_has_keeper: bool) -> Advice:
    """Losing to a better twin is no reason to shoot again, and nor is one blink in a burst."""
    if verdict.bucket is Bucket.KEEP or not set(verdict.faults) - {"duplicate"}:
        return Advice("; ".join(verdict.reasons[:2]), False)
    fault = verdict.reasons[0]  # a frame's own faults come first among its reasons
    if burst_has_keeper:
        return Advice(f"{fault}, but the burst has a keeper", False)
    return Advice(f"{fault}: shoot again", True)
