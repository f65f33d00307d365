from hypothesis import given
from hypothesis import strategies as st

from bridge.culling.verdict import Bucket, Tier
from bridge.sidecars.marks import COLOURS, REJECT, Marks
from bridge.sidecars.ownership.buckets import bucket_meant, for_bucket, for_label, for_stars
from bridge.sidecars.settings import Labels, SidecarSettings, Stars

DEFAULT = SidecarSettings()
OWN = st.builds(
    Marks,
    st.none() | st.integers(0, 5),
    st.sampled_from([None, "", "To print", *COLOURS]),
    st.sampled_from([None, -1, 0, 1]),
)
SETTINGS = st.builds(
    SidecarSettings,
    flags=st.booleans(),
    stars=st.sampled_from([Stars(), Stars(outstanding=3, keep=2, likely=1, unlikely=1, reject=0)]),
    labels=st.sampled_from([Labels(), Labels(keep="blue", maybe="none", reject="purple"), Labels(reject="none")]),
)


@given(st.sampled_from(Bucket), st.sampled_from(Tier), OWN, SETTINGS)
def test_a_photo_lands_in_the_chosen_bucket_whatever_marks_it_had(bucket, tier, own, settings):
    chosen = for_bucket(bucket, own.over(settings.marks(tier)), own, settings)
    assert bucket_meant(chosen.over(own), settings) is bucket


def test_keeping_does_not_cost_a_fifth_star_or_a_label_of_another_use():
    own = Marks(label="blue")
    assert for_bucket(Bucket.KEEP, Marks(5, "blue"), own, DEFAULT).over(own) == Marks(5, "blue")


def test_stars_bring_their_label_and_lift_a_reject_flag():
    own = Marks(flag=REJECT)
    assert for_stars(5, Marks(1, "red", REJECT), own, DEFAULT) == Marks(5, "green", 0)


def test_only_a_buckets_colour_brings_stars():
    assert for_label("red", Marks(4, "green"), Marks(), DEFAULT) == Marks(1, "red")
    assert for_label("blue", Marks(4, "green"), Marks(), DEFAULT) == Marks(label="blue")
