import os
import shutil

import numpy as np
import pytest
from skimage import data

from bridge.errors import CullbridgeError
from bridge.inference import runtime, siglip, weights
from bridge.inference.manifest import SHIPPED, manifest
from bridge.photos.frame import Frame


@pytest.fixture(scope="module")
def pictures():
    weights.ensure(["scene"])
    return [Frame(one()).resized(siglip.SIDE, siglip.SIDE) for one in (data.astronaut, data.coffee, data.chelsea)]


def test_each_picture_is_nearest_to_its_own_caption(pictures):
    seen = np.array([siglip.picture_vector(picture) for picture in pictures])
    cosines = seen @ siglip.text_vectors(["an astronaut", "a cup of coffee", "a cat"]).T
    assert np.allclose(np.linalg.norm(seen, axis=1), 1, atol=1e-4)
    assert cosines.diagonal().min() > 0.05 > cosines[~np.eye(3, dtype=bool)].max()
    assert np.isfinite(siglip.picture_vector(np.zeros_like(pictures[0]))).all()


def test_case_and_punctuation_make_no_difference_and_a_long_text_is_cut():
    weights.ensure(siglip.TEXT_WEIGHTS)
    assert siglip.tokens(" The Bride\u2019s  CAKE!").tolist() == siglip.tokens("the brides cake").tolist()
    assert siglip.tokens("cake " * 500).tolist()[63:] == [1]


def test_a_packed_copy_that_is_damaged_or_cannot_be_written_changes_nothing(pictures, tmp_path, monkeypatch):
    expected = siglip.picture_vector(pictures[0])
    shutil.copy(manifest()["scene"].path, tmp_path)
    monkeypatch.setenv("CULLBRIDGE_MODELS", str(tmp_path))

    def agrees():
        return runtime.load.__wrapped__("scene")(pictures[0])[0][0] @ expected > 0.98

    (tmp_path / "packed").touch()
    assert agrees()
    (tmp_path / "packed").unlink()
    assert agrees()
    (packed,) = tmp_path.glob("packed/scene/*.data")
    os.truncate(packed, 1000)
    assert agrees()


def test_a_provider_that_is_not_installed_is_named():
    onnxruntime = pytest.importorskip("onnxruntime")
    absent = next(name for name, full in runtime.PROVIDERS.items() if full not in onnxruntime.get_available_providers())
    with pytest.raises(CullbridgeError, match=f'analysis.provider is "{absent}"'):
        runtime.onnx_model(SHIPPED / "eyes.onnx", absent)
