from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.errors import CullbridgeError
from bridge.sidecars.marks import PICK, REJECT, Marks
from bridge.sidecars.settings import SidecarSettings
from bridge.taste.mark_scale import our_scale, told
from bridge.taste.ratings import Rating
from bridge.taste.training_labels import decide

OURS = our_scale(SidecarSettings())


def read(folders, keep=None, drop=None, correction=False):
    """For folders of marks, whether each photo was kept."""
    ratings = [
        Rating(SimpleNamespace(id=(number, place), path=f"/{number}/{place}.jpg"), marks, False, correction)
        for number, folder in enumerate(folders)
        for place, marks in enumerate(folder)
    ]
    meaning = told(keep, drop, OURS) if keep or drop else OURS
    return [decision.kept for decision in decide(ratings, meaning, OURS).values()]


def test_untold_it_reads_the_scale_that_we_write():
    assert read([[Marks(stars) for stars in range(6)]]) == [None, False, False, None, True, True]


def test_a_flag_counts_before_stars_and_stars_before_a_label():
    assert read([[Marks(5, flag=REJECT), Marks(1, flag=PICK), Marks(1, "green")]]) == [False, True, False]


def test_told_only_the_keepers_it_takes_other_marks_as_a_no():
    marks = [Marks(2, "To Deliver"), Marks(5), Marks(label="to deliver", flag=REJECT)]
    assert read([marks], keep="label:To deliver") == [True, False, False]


def test_unrated_is_passed_over_only_where_picks_alone_were_marked():
    picked, untouched, half_done = [Marks(5), Marks()], [Marks()], [Marks(5), Marks(1), Marks()]
    assert read([picked, untouched, half_done]) == [True, False, None, True, False, None]
    assert read([half_done], keep="5", drop="1, unrated") == [True, False, False]
    assert read([[Marks(5)] + [Marks()] * 99])[1] is None


def test_a_stray_mark_does_not_hide_that_only_keepers_were_marked():
    folder = [Marks(), Marks(flag=PICK), Marks(label="red")] + [Marks(3)] * 30
    assert read([folder], keep="1+")[:3] == [False, None, False]


def test_some_mark_only_what_they_reject():
    assert read([[Marks(flag=REJECT), Marks()], [Marks()]], keep="unrated") == [False, True, None]


def test_a_correction_is_read_on_our_scale_whatever_theirs_is():
    assert read([[Marks(1), Marks(4)]], keep="1+", correction=True) == [False, True]


@pytest.mark.parametrize("text", ["3+", "3-5", "5,4,3", " 3+ Stars ", "3\N{EN DASH}5", "3 stars; 4-5"])
def test_spellings(text):
    assert sorted(told(text, None, OURS).keep) == ["3", "4", "5"]


@pytest.mark.parametrize(
    ("keep", "drop", "message"),
    [("7", None, "'7' is not a mark"), ("3+", "1-3", "3 stars cannot mean both"), ("", None, "nothing is left")],
)
def test_what_cannot_be_meant_is_refused(keep, drop, message):
    with pytest.raises(CullbridgeError, match=message):
        told(keep, drop, OURS)


@given(*[st.none() | st.text("012345+-, ") | st.text()] * 2)
def test_no_mark_ever_means_both(keep, drop):
    with suppress(CullbridgeError):
        meaning = told(keep, drop, OURS)
        assert set(meaning.keep).isdisjoint(meaning.drop)
