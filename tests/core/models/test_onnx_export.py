import json
import os

import numpy as np
import pytest

from core.cameras.demo import Simulation
from core.engines.choice import open_engine
from core.models.inputs import prepare, stack
from tests.commands import run
from tests.disks import kill_while_writing
from tests.training.teaching import in_the_dark, teach
from training.teach import Learner
from training.versions.opening import open_model


@pytest.mark.slow
def test_onnx_runtime_gives_the_apps_scores(small_project, tmp_path):
    """With a class taught in the dark, and one deleted since, so that every step is in it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    kill_while_writing(tmp_path / "model.onnx")
    teach(small_project, "duck", spoil=in_the_dark)
    Learner(small_project, "cpu").refit()
    small_project.delete_class(small_project.classes()[0].id)
    result = run("export", "onnx", tmp_path / "model.onnx", "--project", small_project.folder)
    assert not list(tmp_path.glob(".*"))
    assert "out of date" in result.stderr
    model = open_model(small_project, None)
    assert model.heads.has_blind_spots
    assert "ball" not in model.heads.classes
    architecture = model.streams.architecture
    frame, things = Simulation().render(1)
    inputs = [prepare(frame, each.region, architecture) for each in things]
    expected = open_engine(model.streams, "cpu", exact=True).scores(inputs, model.heads)

    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for rows in slice(None), slice(1):
        outputs = session.run(None, stack(inputs[rows])._asdict())
        for ours, theirs in zip(outputs, expected[rows].arrays(), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-3)
    metadata = session.get_modelmeta().custom_metadata_map
    assert tuple(json.loads(metadata["classes"])) == model.heads.classes
    assert architecture.model_validate_json(metadata["preprocessing"]) == architecture
    assert json.loads(metadata["definition"]) == model.card.definition
