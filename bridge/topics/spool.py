"""An archive's scene vectors in a file. At 1.5 KB a photo, they would be most of the memory that topics take."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bridge.inference.siglip import WIDTH

ROWS_A_CHUNK = 256  # what is computed from a row takes some 10 KB
_ROW_BYTES = 2 * WIDTH


@dataclass(frozen=True)
class Spool:
    """It is indexed by row numbers, as an array is. Another process can be handed it."""

    path: Path

    def extend(self, rows: np.ndarray) -> None:
        with self.path.open("ab") as file:
            file.write(rows.astype(np.float16).tobytes())

    def __len__(self) -> int:
        return self.path.stat().st_size // _ROW_BYTES if self.path.exists() else 0

    def __getitem__(self, numbers: np.ndarray) -> np.ndarray:
        distinct, places = np.unique(numbers, return_inverse=True)
        rows = np.empty((len(distinct), WIDTH), np.float16)
        with self.path.open("rb", buffering=0) as file:
            for number, row in zip(distinct.tolist(), rows, strict=True):
                file.seek(number * _ROW_BYTES)
                file.readinto(row.data)
        return rows[places]


Rows = np.ndarray | Spool


def chunks(numbers: np.ndarray) -> list[np.ndarray]:
    return np.split(numbers, range(ROWS_A_CHUNK, len(numbers), ROWS_A_CHUNK))
