import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from bridge.culling.scoring import ensemble
from bridge.culling.scoring.profile import Profile, default
from bridge.culling.scoring.traits import NAMES
from bridge.errors import CullbridgeError
from bridge.taste.fit import StackChoices
from bridge.taste.validation import _stacks_needed, learn_taste
from bridge.taste.words import values

WARMTH, BLURS = NAMES.index("warmth"), [place for place, name in enumerate(NAMES) if "blur" in name]
USUAL = ensemble.weights(default())


def frames(count, seed=0):
    """Faults are rare, and matters of taste vary from frame to frame."""
    random = np.random.default_rng(seed)
    table = random.normal(size=(count, len(NAMES)))
    return np.where(ensemble.SIGNS < 0, np.abs(table) * (random.random(table.shape) < 0.1), table)


def alone(table, kept, corrections=False):
    return [StackChoices(row[None], np.array([one]), corrections) for row, one in zip(table, kept, strict=True)]


def warm(table):
    return table @ USUAL + 2 * table[:, WARMTH]


def test_decisions_with_slips_help_on_new_photos():
    new = frames(500, seed=100)

    def learned(count, seed):
        table = frames(count, seed)
        return learn_taste(alone(table, (warm(table) > np.median(warm(table))) ^ (np.arange(count) % 10 == 0)))

    def agreement(profile):
        return roc_auc_score(warm(new) > np.median(warm(new)), ensemble.logits(new, profile))

    assert np.mean([agreement(learned(50, seed).profile) for seed in range(6)]) > agreement(default()) + 0.03
    taste = learned(300, 0)
    assert taste.better and values(taste.profile, new)[0] == "You prefer warm colour to cool colour."


def test_ratings_at_random_are_hardly_ever_adopted():
    tastes = [
        learn_taste(alone(frames(100, seed), np.random.default_rng(seed).random(100) < 0.4)) for seed in range(20)
    ]
    assert sum(taste.better for taste in tastes) <= 2


def test_a_photographer_who_agrees_with_the_default_needs_no_profile():
    table = frames(200)
    assert not learn_taste(alone(table, table @ USUAL > np.median(table @ USUAL))).better


def test_a_rough_fit_is_adopted_where_the_built_in_profile_is_backwards_and_a_doubtful_one_says_what_it_needs():
    assert _stacks_needed(80, agreement=0.59, built_in=0.34, doubt=0.09) <= 80
    assert 140 < _stacks_needed(80, agreement=0.59, built_in=0.5, doubt=0.09) < 160
    assert _stacks_needed(80, agreement=0.5, built_in=0.3, doubt=0.05) is None


def test_it_learns_what_a_photographer_likes_pictures_of():
    table, shows = frames(150), [place for place, name in enumerate(NAMES) if name.startswith("shows ")]
    table[:, shows] = np.random.default_rng(1).random((150, len(shows))) < 0.03
    dancing = table[:, NAMES.index("shows dance")] = np.arange(150) % 5 == 0
    appeal = table @ USUAL + 6 * dancing
    taste = learn_taste(alone(table, appeal > np.quantile(appeal, 0.65)))
    assert taste.better
    assert re.fullmatch(r"You prefer pictures of .*danc.* to other pictures\.", values(taste.profile, table)[0])


def test_twins_of_a_held_out_frame_do_not_vouch_for_it():
    def agreement(seed):
        pairs = zip(frames(40, seed), np.random.default_rng(seed + 100).random(40) < 0.5, strict=True)
        return learn_taste([StackChoices(np.tile(row, (8, 1)), np.full(8, kept)) for row, kept in pairs]).agreement

    assert np.mean([agreement(seed) for seed in range(8)]) < 0.6


def test_one_pick_from_every_stack_is_enough_to_learn_from():
    tables = frames(160).reshape(40, 4, -1)
    taste = learn_taste([StackChoices(table, warm(table) == warm(table).max()) for table in tables])
    assert taste.better
    assert taste.profile.weights["warmth"] > 0.7
    assert taste.keep_rate == 1


@pytest.mark.parametrize("rate", [0.15, 0.7])
def test_the_profile_keeps_as_many_as_the_photographer(rate):
    table = frames(300)
    taste = learn_taste(alone(table, warm(table) > np.quantile(warm(table), 1 - rate)))
    assert taste.keep_rate == pytest.approx(rate, abs=0.01)
    assert np.mean(ensemble.scores(frames(2000, 1), taste.profile) >= taste.profile.keep_from) == pytest.approx(
        rate, abs=0.07
    )


def test_corrections_teach_a_taste_without_unlearning_the_faults():
    table = frames(600)
    theirs, ours = warm(table) > np.median(warm(table)), table @ USUAL > np.median(table @ USUAL)
    taste = learn_taste(alone(table[theirs != ours], theirs[theirs != ours], corrections=True))
    new = frames(500, seed=1)
    assert taste.better
    assert taste.keep_rate is None
    assert roc_auc_score(warm(new) > np.median(warm(new)), ensemble.logits(new, taste.profile)) > 0.9
    assert taste.profile.weights["blink"] < 0.4 * default().weights["blink"]


def test_even_a_lover_of_blur_gets_the_sharper_twin_first():
    table = frames(200)
    table[:, BLURS] = np.arange(200)[:, None] % 2 * 2
    profile = learn_taste(alone(table, table[:, BLURS[0]] > 0)).profile
    assert USUAL[BLURS].sum() / 2 < ensemble.weights(profile)[BLURS].sum() < 0
    assert any(re.fullmatch(r"You are tolerant of .*soft.*", line) for line in values(profile, table))


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.integers(1, 5), st.booleans())
def test_any_ratings_give_a_finite_profile_in_which_no_fault_helps(seed, size, corrections):
    kept = np.random.default_rng(seed).permutation(40 * size).reshape(40, size) % 2 == 0
    tables = frames(40 * size, seed).reshape(40, size, -1)
    profile = learn_taste([StackChoices(*stack, corrections) for stack in zip(tables, kept, strict=True)]).profile
    assert np.isfinite([profile.bias, *profile.weights.values()]).all()
    assert all(profile.weights[name] * sign >= 0 for name, sign in zip(NAMES, ensemble.SIGNS, strict=True))


def test_a_profile_survives_traits_that_come_and_go():
    older = Profile({"warmth": 2.0, "retired": 9.0}, bias=0)
    assert ensemble.weights(older) == pytest.approx(np.where(np.array(NAMES) == "warmth", 2, USUAL))


@pytest.mark.parametrize(
    ("stacks", "message"),
    [
        (alone(frames(12), np.arange(12) < 6), "too few ratings to learn from: 6 kept and 6 passed over"),
        (alone(frames(60), np.arange(60) < 58), "one-sided: 58 kept and 2 passed over"),
        ([StackChoices(frames(20), np.arange(20) < 10)] * 3, "they make 3 stacks"),
        ([], "too few"),
    ],
)
def test_ratings_that_cannot_teach_say_why(stacks, message):
    with pytest.raises(CullbridgeError, match=message):
        learn_taste(stacks)
