"""The loop that joins the controller to a body, real or simulated."""

from collections.abc import Callable
from typing import Protocol

from bridge.capture import bursts
from bridge.robot.controller import Controller
from bridge.robot.senses import Command, Senses


class Middleware(Protocol):
    """All that a robot's middleware must provide."""

    def sense(self) -> Senses | None:
        """Wait for the next control step. None ends the drive."""

    def act(self, command: Command) -> None:
        """Set the wheels."""


def drive(controller: Controller, body: Middleware, shoot: Callable[[str], None], tell: Callable[[str], None]) -> None:
    """`shoot` is given the burst's name, and `tell` what the robot does now. However this ends, the wheels stop."""
    doing, names = "", {}
    try:
        while senses := body.sense():
            command = controller.step(senses)
            body.act(command)
            if command.shoot:
                if command.burst not in names:
                    names[command.burst] = bursts.new_name()
                shoot(names[command.burst])
            if command.doing != doing:
                tell(doing := command.doing)
    finally:
        body.act(Command("stopped"))
