"""Names for copies, from a template such as {date}_{job}_{sequence}."""

import re
from collections.abc import Iterable
from datetime import datetime

from bridge.errors import CullbridgeError

_TIMES = {"date": "%Y%m%d", "time": "%H%M%S", "year": "%Y", "month": "%m", "day": "%d"}
_FIELDS = (*_TIMES, "camera", "job", "name", "sequence")
_FIELD = re.compile(r"\{\s*(\w+)(?::(0?[1-9])d?)?\s*\}")
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')  # by Windows, and by the exFAT of most external drives
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_DIGITS = 4
MAX_LENGTH = 150  # bytes of a name, which leaves room for a number and a sidecar's endings


class Template:
    """A slash makes a subfolder. Each file keeps its own ending."""

    def __init__(self, text: str, job: str) -> None:
        self._job = job
        self._text = _FIELD.sub(_spelled, text.strip().replace("\\", "/"))
        fields, literal = {match[1] for match in _FIELD.finditer(self._text)}, _FIELD.sub("x", self._text)
        if fields.difference(_FIELDS) or "{" in literal or "}" in literal:
            known = ", ".join(f"{{{field}}}" for field in _FIELDS)
            raise CullbridgeError(f"cannot name files {text!r}: the fields are {known}")
        if any(not part.strip() or part[0] == "." or _FORBIDDEN.search(part) for part in literal.split("/")):
            raise CullbridgeError(
                f'cannot name files {text!r}: a name may not be empty, begin with a dot, or hold any of < > : " | ? *'
            )
        if max(len(text.encode(errors="replace")), len(job.encode(errors="replace"))) > MAX_LENGTH:
            raise CullbridgeError(f"a name template and a job's name may each be at most {MAX_LENGTH} letters")

    def stem(self, name: str, taken: datetime, camera: str, sequence: int) -> str:
        values = {"name": name, "camera": camera or "unknown", "job": self._job}

        def value(match: re.Match[str]) -> str:
            if match[1] == "sequence":
                return str(sequence).zfill(int(match[2] or _DIGITS))
            return taken.strftime(_TIMES[match[1]]) if match[1] in _TIMES else _FORBIDDEN.sub("-", values[match[1]])

        return "/".join(map(_usable, _FIELD.sub(value, self._text).split("/")))

    def sequences(self, stems: Iterable[str]) -> dict[str, int]:
        """The number in each of these names that this template could have made."""
        pattern, end, has_number = "", 0, False
        for match in _FIELD.finditer(self._text):
            pattern += re.escape(self._text[end : match.start()])
            if match[1] == "sequence" and not has_number:
                pattern, has_number = pattern + r"(\d+)", True
            elif match[1] in _TIMES:
                pattern += rf"\d{{{len(datetime(2000, 1, 1).strftime(_TIMES[match[1]]))}}}"
            else:
                pattern += re.escape(_FORBIDDEN.sub("-", self._job)) if match[1] == "job" else "[^/]*?"
            end = match.end()
        made = re.compile(pattern + re.escape(self._text[end:]), re.IGNORECASE)
        return {stem: int(found[1]) for stem in stems if has_number and (found := made.fullmatch(stem))}


def _spelled(field: re.Match[str]) -> str:
    name = {"seq": "sequence"}.get(field[1].lower(), field[1].lower())
    return f"{{{name}:{field[2]}}}" if field[2] else f"{{{name}}}"


def _usable(name: str) -> str:
    name = name.encode(errors="replace")[:MAX_LENGTH].decode(errors="ignore").strip(". ") or "unnamed"
    return f"_{name}" if _DEVICE.match(name) else name
