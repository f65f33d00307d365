import pytest

from bridge.errors import CullbridgeError
from bridge.transfer.name_list import match_names


def test_the_camera_s_name_or_number_finds_a_file_that_has_more_in_its_name():
    photos = {"web": ["/a/IMG_0847 (Large).jpg"], "first": ["/a/DSC_0098.NEF"], "second": ["/a/DSC_0098-2.NEF"]}
    for text in ("0847", "img_0847.jpg", "We love IMG_0847!"):
        assert match_names(text, photos).ids == ["web"]
    assert match_names("DSC_0098", photos).ids == ["first"]
    both = match_names("0098", photos)
    assert (both.ids, both.ambiguous) == (["first", "second"], ["0098"])


def named(*files):
    return {file: [f"/job/{file}.JPG"] for file in files}


def numbers(text, photos):
    matches = match_names(text, photos)
    return [int(id[-4:]) for id in matches.ids], matches.missing


CAMERA = named(*(f"DSC_{number:04}" for number in (*range(1, 21), *range(100, 151), 555, 1234)))
RENAMED = named(*(f"2027-01-02_Smith_{number:04}" for number in range(1, 21)))


@pytest.mark.parametrize(
    "text",
    [
        "0010-0013",
        "0010 \N{EN DASH} 0013",
        "DSC_0010 - DSC_0013",
        "dsc_0010.jpg-dsc_0013.jpg",
        "DSC_0010-0013",
        "DSC_0010 TO DSC_0013",
        "10 to 13",
        "10-11, 12 and 13.",
        "10-11\n12-13",
        "10 - 11 12 - 13",
        "10, 11, 12, and 13",
        "1. 10\n2. 11\n3. #12\n4. 13",
        "Photo,Prints\n10,2\n11,1\n12,1\n13,5",
        "DSC_0010 DSC_0011 to DSC_0013",
        "We love 0010\N{EN DASH}0012 plus 0013",
        "We love 0010-0013. See you on 12 May",
        "We love DSC_0010 through DSC_0012 and also DSC_0013!",
    ],
)
def test_ranges_and_short_numbers(text):
    assert numbers(text, CAMERA) == ([10, 11, 12, 13], [])


@pytest.mark.parametrize(
    "text", ["Smith_0010, smith_0011.jpg", "Smith_0010-Smith_0011", "2027-01-02_Smith_0010 - 2027-01-02_Smith_0011"]
)
def test_the_end_of_a_name(text):
    assert numbers(text, RENAMED) == ([10, 11], [])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("0013-0010", []),
        ("0010-999999999", []),
        ("DSC_0001-2", []),
        ("0010-0013.jpg", []),
        ("IMG_0010-0013", []),
        ("1-2-2027", []),
        ("We prefer DSC_0010 to DSC_0013.", []),
        ("DSC_0010\nWe need 100-150 prints.", [10]),
        ("DSC_0010\n555-1234", [10]),
        ("DSC_0010\n12", [10]),
        ("DSC_0010\n10 to 13", [10]),
        ("0110, 2", [110]),
        ("12,2\n15,1", []),
        ("1) 12 2) 15", []),
    ],
)
def test_what_may_mean_something_else_is_not_found(text, meant):
    found, missing = numbers(text, CAMERA)
    assert found == meant and missing


def test_dashes_that_make_no_range():
    assert numbers("DSC_0010 - DSC_0013 - DSC_0020", CAMERA) == ([10, 13, 20], [])
    assert numbers("DSC_0010 - 12 copies", CAMERA) == ([10], [])
    for name in ("0010-0013", "DSC_0010-0013"):
        assert match_names("0010-0013", CAMERA | named(name)).ids == [name]


def test_what_fits_several_photos_or_part_of_a_word_is_not_found():
    both = CAMERA | RENAMED | named("2027-01-03_Smith_0010", "Goldsmith_0030")
    for text in ("12", "0010-0013", "Smith_0010", "Smith_0030", "0013-0100"):
        assert numbers(text, both) == ([], [text])
    assert match_names("DSC_0010-0012", both).ids == ["DSC_0010", "DSC_0011", "DSC_0012"]
    assert match_names("2, 7-8", named("IMG_0412-2", "Smith-7", "Smith-7-2", "Smith-8")).ids == ["Smith-7", "Smith-8"]


def test_a_range_names_its_gaps_and_costs_no_more_than_its_photos():
    matches = match_names("1-999999999", named("a_001", "a_003", "a_999999999", "other/a_002"))
    assert matches.ids == ["a_001", "a_003", "a_999999999"]
    assert matches.missing == ["2 of 1-999999999", "4-999999998 of 1-999999999"]
    with pytest.raises(CullbridgeError, match="ranges"):
        match_names(" ".join(f"{n}-3000" for n in range(1, 999)), named(*(f"a_{n:04}" for n in range(3001))))
