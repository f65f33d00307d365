"""Options that several verbs share."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Workers = Annotated[
    int | None, typer.Option(min=1, max=256, metavar="N", help="Worker processes. [default: one for each core]")
]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Analyse on the workers of this Dask scheduler.")]
