"""Names for bursts, and the limits on what is uploaded as one."""

import re
import secrets
import time
from pathlib import Path

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")  # one letter case, since it names a folder
MAX_BYTES = 256 << 20  # of one file
MAX_FILES = 200  # a hundred frames as RAW+JPEG


def new_name() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def folder_of(root: Path, burst: str) -> Path:
    return root / f"burst-{burst}"
