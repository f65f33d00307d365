import random
from collections import defaultdict

import numpy as np
import pytest

from tests.support import needs


class Losses(defaultdict):
    """For each optimiser, its loss at every step."""

    def fell(self, nets):
        """Whether at least this many nets were trained, and each ended clearly below where it began."""
        return len(self) >= nets and all(np.mean(run[-3:]) < 0.95 * np.mean(run[1:4]) for run in self.values())


@pytest.fixture
def losses(monkeypatch):
    """The global random generators start over after each step: few steps lower the loss only on a batch that recurs."""
    torch, found, latest = needs.module("torch"), Losses(list), []
    backward = torch.Tensor.backward

    def noted(loss):
        latest.append(loss.item())
        backward(loss)

    def stepped(optimiser, *_):
        found[optimiser].append(latest.pop())
        random.seed(0)
        torch.manual_seed(0)

    monkeypatch.setattr(torch.Tensor, "backward", noted)
    with needs.module("torch.optim.optimizer").register_optimizer_step_post_hook(stepped):
        yield found
