"""When to release the shutter next, and which burst each new file belongs to.

Canon's and Panasonic's drivers discard, at each release, the announcements that are still waiting. So a release waits
until every file of the frame before it has been announced.
"""

import math
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import PurePosixPath

QUIET_SECONDS = 1.0  # after this long without another file, a frame has no other half
PATIENCE_SECONDS = 8.0  # a camera that cannot focus may accept a release and never shoot
_FRAME_SECONDS = 20.0  # a frame that comes later than this after our release is the photographer's own
_FRAMES_REMEMBERED = 500


@dataclass
class _Frame:
    burst: str = ""
    endings: set[str] = field(default_factory=set)
    seen: float = -math.inf


class Shutter:
    def __init__(self) -> None:
        self.wanted: deque[str] = deque()  # the burst of each release to come
        self._awaited: deque[tuple[str, float]] = deque()  # the burst and time of each release without a frame yet
        self._frames: dict[str, _Frame] = {}  # by stem, which a RAW shares with its JPEG
        self._last = _Frame()
        self._files_a_frame: dict[str, int] = {}  # of the present burst, so that only its first frame waits for quiet

    @property
    def overdue(self) -> bool:
        """Whether the last release has brought no frame, and is no longer waited for."""
        return bool(self._awaited) and time.monotonic() - self._awaited[-1][1] > PATIENCE_SECONDS

    def settled(self) -> bool:
        """Whether no more files are expected."""
        if self._awaited and self._awaited[-1][1] > self._last.seen and not self.overdue:
            return False
        burst, files = self._last.burst, len(self._last.endings)
        if time.monotonic() - self._last.seen > QUIET_SECONDS:
            self._files_a_frame = {burst: files} if burst else {}
            return True
        return bool(self.wanted) and files >= self._files_a_frame.get(burst, math.inf)

    def released(self, burst: str) -> None:
        self._awaited.append((burst, time.monotonic()))

    def burst_of(self, file_name: str) -> str:
        """Call it once for each new file."""
        name, now = PurePosixPath(file_name), time.monotonic()
        # The drivers number the files in a camera's memory one by one: capt0007.cr3 and capt0008.jpg are one frame.
        numbered = name.stem.removeprefix("capt").isdecimal() and name.stem.startswith("capt")
        frame = self._last if numbered and self._last.endings else self._frames.get(name.stem)
        if frame is None or name.suffix in frame.endings:
            while self._awaited and self._awaited[0][1] < now - _FRAME_SECONDS:
                self._awaited.popleft()
            frame = self._frames[name.stem] = _Frame(self._awaited.popleft()[0] if self._awaited else "")
            if len(self._frames) > _FRAMES_REMEMBERED:
                del self._frames[next(iter(self._frames))]
        frame.endings.add(name.suffix)
        frame.seen, self._last = now, frame
        return frame.burst
