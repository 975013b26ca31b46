import json

from hypothesis import given
from hypothesis import strategies as st

from training.jobs.curves import CurveReader


def lines(*points):
    return "".join(json.dumps({"stage": "depth"} | point) + "\n" for point in points).encode()


def test_a_resumed_job_replaces_what_came_after_its_checkpoint(tmp_path):
    path = tmp_path / "points.jsonl"
    before = [{"step": step, "loss": 1.0} for step in (1, 2, 3, 4)]
    validated = [{"step": 4, "validation_accuracy": 0.5}]
    path.write_bytes(lines(*before, *validated, {"step": 3, "loss": 0.25}))
    reader = CurveReader(path)

    assert reader.catch_up()
    assert reader.stages["depth"]["loss"] == {1: 1.0, 2: 1.0, 3: 0.25}
    assert reader.stages["depth"]["validation_accuracy"] == {}
    assert not reader.catch_up()


@given(cuts=st.lists(st.integers(0, 300)), junk=st.binary(max_size=40))
def test_neither_torn_nor_damaged_lines_lose_the_others(tmp_path_factory, cuts, junk):
    path = tmp_path_factory.mktemp("curve") / "points.jsonl"
    content = junk + b"\n" + lines(*({"step": step, "loss": step / 2} for step in range(6)))
    reader = CurveReader(path)
    for cut in [*sorted(cuts), len(content)]:
        path.write_bytes(content[:cut])
        reader.catch_up()

    assert reader.stages["depth"]["loss"] == {step: step / 2 for step in range(6)}
