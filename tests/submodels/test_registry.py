from dataclasses import replace

import pytest
from pydantic import ValidationError

from bridge.submodels import registry
from bridge.submodels.scene import exposure
from bridge.submodels.settings import AnalysisSettings


def names(only=None, **settings):
    return [submodel.name for submodel in AnalysisSettings(**settings).submodels(only)]


def test_each_submodel_runs_after_those_that_it_reads():
    assert names() == list(registry.CULLING)
    for place, submodel in enumerate(registry.chosen()):
        assert set(submodel.needs + submodel.uses) <= set(names()[:place])


def test_switching_one_off_takes_only_those_that_need_it():
    running = set(names(off=("Faces",)))
    assert {"embedding", "sharpness"} <= running
    assert not {"faces", "eyes", "people"} & running


def test_a_subset_runs_alone():
    assert names(["embedding"]) == ["embedding"]
    assert names(["eyes"], off=("subject",)) == ["faces", "eyes"]


@pytest.mark.parametrize("change", [{"measure": exposure.measure}, {"weights": ("backbone",)}])
def test_other_code_or_weights_change_only_that_stamp_and_its_readers(change):
    submodels = registry.chosen()
    before = registry.stamps(submodels)
    after = registry.stamps(replace(one, **change) if one.name == "eyes" else one for one in submodels)
    assert {name for name in before if before[name] != after[name]} == {"eyes", "face_quality", "picture_quality"}


def test_a_misspelt_name_is_refused_with_the_choices():
    with pytest.raises(ValidationError, match="choose from embedding"):
        AnalysisSettings(off=("eye",))
