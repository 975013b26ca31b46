import json
import os

import numpy as np

from core.engines.choice import open_engine
from core.models.inputs import prepare, stack
from core.models.store import ModelStore
from tests.benchmarks.demo_model import demo_views
from tests.commands import run
from tests.disks import kill_while_writing


def test_onnx_runtime_gives_the_apps_scores(small_project, tmp_path):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    kill_while_writing(tmp_path / "model.onnx")
    run("export", "onnx", tmp_path / "model.onnx", "--project", small_project.folder)
    assert not list(tmp_path.glob(".*"))
    model = ModelStore(small_project).load()
    architecture = model.streams.architecture
    inputs = [prepare(frame, each.region, architecture) for _, frame, each in demo_views([5], [1])]
    expected = open_engine(model.streams, "cpu", exact=True).scores(inputs, model.heads)

    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for rows in slice(None), slice(1):
        outputs = session.run(None, stack(inputs[rows])._asdict())
        for ours, theirs in zip(outputs, expected[rows].arrays(), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-3)
    metadata = session.get_modelmeta().custom_metadata_map
    assert tuple(json.loads(metadata["classes"])) == model.heads.classes
    assert architecture.model_validate_json(metadata["preprocessing"]) == architecture
