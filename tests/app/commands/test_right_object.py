"""No name and no sample passes from one object to another, as the commands show it."""

import json
import shutil
from dataclasses import asdict

import cv2
import pytest

from core.cameras.demo import Simulation
from core.cameras.folders.layouts import list_frames
from core.project.project import Project
from tests.benchmarks.accuracy_following import STEP, is_on, labelled_pictures, panned
from tests.benchmarks.accuracy_scene import labelled_frames
from tests.commands import run
from tests.depth_only import set_scene
from training.teach import Learner


def save(frames, folder):
    folder.mkdir()
    for index, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{index}_color.bmp"), frame.rgb[..., ::-1])
        cv2.imwrite(str(folder / f"{index}_depth.tiff"), frame.depth_mm)
    camera = {"depth_scale": 1000, "intrinsics": asdict(frames[0].intrinsics)}
    (folder / "camera.json").write_text(json.dumps(camera))
    return folder


def recognized(camera, project, *options):
    output = run("recognize", "--camera", camera, "--project", project.folder, *options).stdout
    return [json.loads(line)["objects"] for line in output.splitlines()]


def names(objects):
    return [each["label"] for each in objects]


def without_ids(objects):
    """Scores may differ in the last digit with the order of a batch."""
    return sorted((each["box"], each["label"], each["position_m"]) for each in objects)


def test_an_object_that_takes_the_place_of_a_like_one_gets_its_own_name(
    data, small_project, tmp_path
):
    for each in small_project.classes():  # these are not the can and the ball that it was taught
        small_project.set_scope(each.id, "kind")
    Learner(small_project, "cpu").refit()
    ball, can, empty = (each.load() for each in list_frames(data / "cases/can-then-ball").frames)
    lines = recognized(save([can] * 3 + [empty] * 10 + [ball] * 3, tmp_path / "in"), small_project)
    assert [names(objects) for objects in lines] == [["can"]] * 3 + [[]] * 10 + [["ball"]] * 3


def test_a_pinned_box_is_renamed_when_its_content_is_swapped(small_project, tmp_path):
    (can, (thing,)), (ball, _) = (Simulation(kinds=(kind,)).render(0) for kind in ("can", "ball"))
    folder = save([can] * 3 + [ball] * 30, tmp_path / "in")
    lines = recognized(folder, small_project, "--box", ",".join(map(str, thing.box.grown(0.3))))
    assert (names(lines[2]), names(lines[-1])) == (["can"], ["ball"])


@pytest.mark.parametrize(
    ("case", "closely"), [("stills-drop-objects", False), ("stills-keep-old-name", True)]
)
def test_unrelated_pictures_give_what_each_gives_alone(
    data, small_project, tmp_path, case, closely
):
    set_scene(small_project, look_closely=closely)
    together = recognized(data / "cases" / case, small_project)
    for files, objects in list(
        zip(list_frames(data / "cases" / case).frames, together, strict=True)
    )[1:]:
        (folder := tmp_path / str(files.index)).mkdir()
        for path in (files.color, files.depth, data / "cases" / case / "camera.json"):
            shutil.copy(path, folder)
        (alone,) = recognized(folder, small_project)
        assert alone
        for ours, theirs in zip(without_ids(objects), without_ids(alone), strict=True):
            # An object that is in both pictures keeps its heading, which moves its centre a little.
            assert ours == (*theirs[:2], pytest.approx(theirs[2], abs=0.001))


def recorded(frames, boxes, tmp_path):
    """For each box of the first frame, the boxes that `record` saves, by frame."""
    options = [
        each
        for number, box in enumerate(boxes)
        for each in ("--label", number, "--box", ",".join(map(str, box)))
    ]
    project = Project(tmp_path / "project")
    run("record", "--camera", save(frames, tmp_path / "in"), "--project", project.folder, *options)
    samples = project.samples()
    return [
        {each.files.index: each.box for each in samples if each.label == str(number)}
        for number in range(len(boxes))
    ]


def test_record_saves_nothing_else_once_an_object_has_left(data, tmp_path):
    frame, samples = labelled_pictures(data / "hots/teach")[3]  # much round, red and yellow fruit
    boxes = [each.box for each in samples if 30 < each.box.left < each.box.right < 260]
    assert len(boxes) >= 2
    for box, saved in zip(boxes, recorded(panned(frame), boxes, tmp_path), strict=True):
        assert len(saved) >= box.left // STEP
        assert all(is_on(found, box.moved(-STEP * index, 0)) for index, found in saved.items())


@pytest.mark.slow
def test_record_saves_nothing_else_from_a_sparse_video(kitchen_scene, tmp_path):
    frames, truths = zip(*labelled_frames(kitchen_scene)[11:40], strict=True)
    instances = [("bowl", 4), ("coffee_mug", 5)]
    starts = [truths[0][each] for each in instances]
    for instance, saved in zip(instances, recorded(frames, starts, tmp_path), strict=True):
        assert len(saved) > 2
        assert all(is_on(box, truths[index][instance]) for index, box in saved.items())
