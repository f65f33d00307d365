"""Options that several verbs share."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Workers = Annotated[
    int | None, typer.Option(min=1, max=256, metavar="N", help="Worker processes. [default: one for each core]")
]
OneShoot = Annotated[bool, typer.Option("--one-shoot", help="Count the photos as one job, over any days.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Analyse on the workers of this Dask scheduler.")]
Port = Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="The daemon's port; 0 takes a free one.")]
Listen = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Also listen here, for uploads and the slideshow, with a token.")
]
