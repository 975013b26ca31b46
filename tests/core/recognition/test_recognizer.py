import json
from dataclasses import replace

import numpy as np
import pytest

from core.cameras.demo import TAUGHT_KINDS, Simulation, Swap
from core.frame import Region
from core.recognition.lines import json_lines
from core.recognition.recognizer import LONGEST_WAIT, WARY_FRAMES, Recognizer
from core.scene.settings import SceneSettings
from core.scene.track import Track
from tests.benchmarks.blinding import BLINDINGS


@pytest.fixture
def recognizer(demo_taught_model, engine):
    return Recognizer(demo_taught_model, engine)


@pytest.fixture(scope="module")
def table():
    frame, things = Simulation().render(0)
    return frame, {thing.kind: thing.region for thing in things}


def namings(recognizer, frame, regions):
    tracks = [Track(number, region) for number, region in enumerate(regions.values())]
    return dict(zip(regions, recognizer.name(frame, tracks).values(), strict=True))


def test_taught_objects_are_named_and_a_stranger_is_not(recognizer, table):
    named = namings(recognizer, *table)
    assert {kind: each.label for kind, each in named.items()} == {
        **{kind: kind for kind in TAUGHT_KINDS},
        "duck": None,
    }
    assert named["duck"].confidence is None
    assert len(named["duck"].fused) == 5


def test_strictness_moves_the_line(recognizer, table):
    counts = []
    for recognizer.strictness in (0, 0.5, 1):
        counts.append(sum(bool(each.label) for each in namings(recognizer, *table).values()))
    assert counts[0] > counts[1] >= counts[2]


def test_in_the_dark_depth_decides(recognizer, table):
    frame, regions = table
    dark = replace(frame, rgb=BLINDINGS["lights off"](frame.rgb, np.random.default_rng(0)))
    for kind, naming in namings(recognizer, dark, regions).items():
        assert naming.trust == (0, 1)
        assert naming.fused == pytest.approx(naming.depth)
        assert kind == "duck" or next(iter(naming.fused)) == kind


def test_without_depth_colour_decides(recognizer, table):
    frame, regions = table
    naming = namings(recognizer, replace(frame, depth_mm=frame.depth_mm * 0), regions)["mug"]
    assert (naming.label, naming.trust) == ("mug", (1, 0))
    assert naming.fused == pytest.approx(naming.color)


def test_with_both_streams_blind_nothing_is_named(recognizer, table):
    frame, regions = table
    recognizer.strictness = 0
    blind = replace(frame, rgb=frame.rgb * 0, depth_mm=frame.depth_mm * 0)
    assert {each.label for each in namings(recognizer, blind, regions).values()} == {None}


def test_an_unchanged_object_is_not_looked_at_again(recognizer, table):
    frame, regions = table
    looks = [recognizer.name(frame, [Track(1, regions["ball"])])[1].inputs for _ in range(10)]
    assert all(look is looks[0] for look in looks)


def test_one_odd_look_is_outvoted_and_two_rename(recognizer):
    views = {kind: Simulation(kinds=(kind,)).render(0) for kind in ("ball", "mug")}
    place = Region(views["mug"][1][0].box.grown(0.1))
    # It arrived with a jump, but that is long ago.
    for region in [Region(place.box.grown(0.2))] + [place] * (WARY_FRAMES + 1):
        recognizer.name(views["ball"][0], [Track(1, region, "pinned")])
    names = [
        recognizer.name(views[kind][0], [Track(1, place, "pinned", look=look)])[1].label
        for look, kind in enumerate(["ball", "mug", "ball", "mug", "mug"])
    ]
    assert names == ["ball", "ball", "ball", "ball", "mug"]


def test_after_a_jump_one_look_renames(recognizer, table):
    frame, regions = table
    tracks = [Track(1, regions[kind], look=look) for look, kind in enumerate(["ball", "box"])]
    assert [recognizer.name(frame, [track])[1].label for track in tracks] == ["ball", "box"]


def test_a_routine_look_waits_for_company_but_not_for_long(recognizer, table):
    frame, regions = table

    def looked_at(*looks, swaps=0):
        tracks = [
            Track(number, regions[kind], look=look, swaps=swaps)
            for number, (kind, look) in enumerate(zip(TAUGHT_KINDS, looks, strict=False))
        ]
        return recognizer.name(frame, tracks)[0].inputs

    first = looked_at(0, 0, 0)
    waits = [looked_at(1, 0, 0) is first for _ in range(LONGEST_WAIT)]
    assert waits == [True] * (LONGEST_WAIT - 1) + [False]
    in_turn = looked_at(1, 0, 0), looked_at(2, 1, 1), looked_at(2, swaps=1)
    assert len(set(in_turn)) == 3


@pytest.mark.parametrize(("kind", "strictness", "looks"), [("ball", 0.5, 3), ("duck", 1, 1)])
def test_a_jumpy_object_is_looked_at_at_once_unless_it_is_far_from_known(
    recognizer, table, kind, strictness, looks
):
    frame, regions = table
    recognizer.strictness, box = strictness, regions[kind].box
    tracks = [Track(1, Region(box.grown(0.2 * (look % 2))), look=look) for look in range(3)]
    assert len({recognizer.name(frame, [track])[1].inputs for track in tracks}) == looks


def test_a_drawn_box_never_waits(recognizer, table):
    frame, regions = table
    tracks = [Track(1, regions["ball"], "pinned", look=look) for look in range(3)]
    assert len({recognizer.name(frame, [track])[1].inputs for track in tracks}) == 3


def test_an_object_swapped_in_place_is_renamed_within_half_a_second(recognizer):
    simulation = Simulation(kinds=("mug",), swap=Swap(0.5, 0, "can"))
    frames = (simulation.frame(index / 30) for index in range(31))
    lines = [json.loads(line) for line in json_lines(frames, recognizer, SceneSettings())]
    names = [[each["label"] for each in line["objects"]] for line in lines]
    assert (names[14], names[30]) == (["mug"], ["can"])


def test_a_stall_reports_no_objects_and_nothing_stale_follows(recognizer):
    mug, ball = (Simulation(kinds=(kind,)).frame(0) for kind in ("mug", "ball"))
    lines = map(json.loads, json_lines([mug, None, ball], recognizer, SceneSettings(), count=2))
    summary = [(line["status"], [each["label"] for each in line["objects"]]) for line in lines]
    assert summary == [("ok", ["mug"]), ("stalled", []), ("ok", ["ball"])]
