"""Contact sheets with the reasons printed, to look at a result as its photographer would."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw

from bridge.photos.decode import decode

_WIDTH, _LINE, _LINES = 1300, 12, 3


def contact_sheet(file: Path, captioned: Sequence[tuple[str, str]], columns: int) -> None:
    """`captioned` has each photo's path and its caption."""
    cell = _WIDTH // columns
    height = cell * 3 // 4 + _LINE * _LINES
    sheet = Image.new("RGB", (_WIDTH, height * -(-len(captioned) // columns)), "white")
    for place, (path, caption) in enumerate(captioned):
        left, top = place % columns * cell, place // columns * height
        picture = Image.fromarray(decode(Path(path), cell).fitted(cell))
        picture.thumbnail((cell - 4, cell * 3 // 4))
        sheet.paste(picture, (left, top))
        lines = textwrap.wrap(caption, cell // 5)[:_LINES]
        ImageDraw.Draw(sheet).multiline_text((left, top + picture.height), "\n".join(lines), "black", spacing=1)
    sheet.save(file, quality=88)
