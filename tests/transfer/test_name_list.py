from bridge.transfer.name_list import match_names


def test_the_camera_s_name_or_number_finds_a_file_that_has_more_in_its_name():
    photos = {"web": ["/a/IMG_0847 (Large).jpg"], "first": ["/a/DSC_0098.NEF"], "second": ["/a/DSC_0098-2.NEF"]}
    for text in ("0847", "img_0847.jpg", "We love IMG_0847!"):
        assert match_names(text, photos).ids == ["web"]
    assert match_names("DSC_0098", photos).ids == ["first"]
    both = match_names("0098", photos)
    assert (both.ids, both.ambiguous) == (["first", "second"], ["0098"])
