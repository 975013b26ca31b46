import shutil

import pytest

from core.engines import segmenters
from core.engines.choice import open_segmenter
from core.engines.sam import TorchSegmenter
from core.engines.saved import NETWORK_FILE
from core.finding.outlining import in_boxes
from core.models.probes import probe_table
from core.models.weights import published_file
from core.system.errors import UserError
from core.system.progress import Cancelled, quietly
from tests.benchmarks.accuracy_finding import overlap


def assert_outlines_the_probes(segmenter):
    """A saved model's meaning depends on these masks: see "masks" in `core.models.definition`."""
    frame, true = probe_table(0)
    found = in_boxes(segmenter.look_at(frame.rgb), [each.box.grown(0.1) for each in true])
    assert min(map(overlap, found, true)) > 0.88


def test_the_compiled_segmenter_outlines_what_a_box_holds():
    assert_outlines_the_probes(open_segmenter("cpu"))


def test_so_does_the_one_on_a_gpu():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("needs CUDA")
    assert_outlines_the_probes(segmenters.on_gpu(quietly))


def test_the_self_check_notices_a_network_that_has_gone_wrong():
    reference = TorchSegmenter(published_file(segmenters.NAME, segmenters.SOURCE))
    assert segmenters.agrees(open_segmenter("cpu"), reference)
    reference.decoder.places *= -1
    assert not segmenters.agrees(open_segmenter("cpu"), reference)


def test_a_damaged_network_is_compiled_again(tmp_path, monkeypatch):
    open_segmenter("cpu")
    folders = list(map(segmenters.compiled_folder, segmenters.PARTS))
    monkeypatch.setenv("FUSIONSIGHT_CACHE", str(tmp_path))
    for part, folder in zip(segmenters.PARTS, folders, strict=True):
        shutil.copytree(folder, segmenters.compiled_folder(part))
    with (segmenters.compiled_folder("decoder") / NETWORK_FILE).open("r+b") as file:
        file.seek(1_000_000)
        file.write(b"damage")

    def cancel(activity, done, total):
        raise Cancelled(activity)

    with pytest.raises(Cancelled, match="Tuning the segmenter"):
        segmenters.on_cpu(cancel)


def test_other_weights_are_refused(tmp_path):
    (weights := tmp_path / "sam.safetensors").write_bytes(b"<html>")
    with pytest.raises(UserError, match=r"sam\.safetensors is damaged"):
        TorchSegmenter(weights)
