from core.cameras.demo import Simulation
from core.frame import Box, Region
from core.pipeline.labelling import carry_forward
from core.project.project import Fix
from tests.core.project.making import record_simulation, snapshot


def test_a_fix_replaces_the_drifted_boxes_and_spares_the_twin(project):
    def labelled(number, objects):
        drifted = [] if number == 4 else [("mug", Region(Box(0, 0, 30, 30)))]
        return [*drifted, ("mug", objects[1].region)]

    truth = record_simulation(project, Simulation(kinds=("mug", "can")), 8, labelled)
    wrong = project.frames(1)[1].boxes[0]
    (fixed,) = project.fix_boxes([Fix(wrong.frame_id, "mug", Region(truth[1][0].box), wrong.id)])
    before = snapshot(project)

    project.fix_boxes(
        carry_forward(project.frames(1)[1:], project.boxes([fixed])[0], project.settings().scene)
    )
    frames = project.frames(1)
    assert frames[0].boxes[0].box == Box(0, 0, 30, 30)
    for frame, (mug, twin) in zip(frames[1:], truth[1:], strict=True):
        spared, carried = frame.boxes
        assert spared.box == twin.box
        assert carried.box.iou(mug.box) > 0.6
    assert project.undo() == "Fix 6 boxes"
    assert snapshot(project) == before
