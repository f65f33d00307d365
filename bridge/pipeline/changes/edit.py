"""A change that the photographer made, with the way to take it back."""

from collections.abc import Callable, Iterable

from bridge.pipeline.session import Session
from bridge.pipeline.write import Outcome


class Edit(list[Outcome]):
    """The outcomes of the photos that it concerned. `undo(session)` takes it back."""

    def __init__(self, outcomes: Iterable[Outcome] = (), undo: Callable[[Session], list[Outcome]] = lambda _: []):
        super().__init__(outcomes)
        self.undo = undo

    def then(self, later: "Edit") -> "Edit":
        return Edit([*self, *later], lambda session: [*later.undo(session), *self.undo(session)])
