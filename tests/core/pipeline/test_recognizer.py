from dataclasses import replace
from itertools import count, groupby

import numpy as np
import pytest

from core.cameras.demo import TAUGHT_KINDS, Simulation
from core.frame import Region
from core.pipeline.pipeline import Pipeline
from core.pipeline.recognizer import Recognizer
from core.pipeline.result import Track
from core.project.scene_settings import SceneSettings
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
    assert named["mug"].chances["mug"] == named["mug"].confidence
    assert sum(named["duck"].chances.values()) < 0.6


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


@pytest.mark.parametrize("rate", [5, 30, 90])
def test_an_unchanged_object_is_looked_at_about_once_a_second(recognizer, table, rate):
    frame, regions = table
    tracks = [Track(1, regions["ball"], age_s=step / rate) for step in range(3 * rate)]
    looks = [recognizer.name(frame, [track])[1].inputs for track in tracks]
    lasted_s = [len(list(run)) / rate for _, run in groupby(looks)]
    assert all(0.7 < each <= 1 for each in lasted_s[:-1])
    assert len(lasted_s) == 4


@pytest.fixture(scope="module")
def in_one_place():
    """Frames of one object each, and a box that holds any of them."""
    views = {kind: Simulation(kinds=(kind,)).render(0) for kind in ("ball", "mug", "duck")}
    box = views["mug"][1][0].box.grown(0.1)
    return {kind: frame for kind, (frame, _) in views.items()}, Region(box)


def test_two_looks_that_disagree_with_a_name_replace_it(recognizer, in_one_place):
    frames, place = in_one_place
    names = [
        recognizer.name(frames[kind], [Track(1, place, "pinned", changes=look)])[1].label
        for look, kind in enumerate(["ball", "ball", "mug", "mug", "duck", "duck"])
    ]
    assert [names[index] for index in (1, 3, 5)] == ["ball", "mug", None]


@pytest.mark.parametrize("rate", [5, 30, 90])
@pytest.mark.parametrize(("kind", "name"), [("mug", "mug"), ("duck", None)])
def test_a_swap_that_tracking_missed_is_noticed_within_a_second(
    recognizer, in_one_place, rate, kind, name
):
    frames, place = in_one_place
    assert recognizer.name(frames["ball"], [Track(1, place, "pinned")])[1].label == "ball"
    for step in range(1, rate + 1):
        naming = recognizer.name(frames[kind], [Track(1, place, "pinned", age_s=step / rate)])[1]
    assert naming.label == name


def test_after_an_absence_one_look_renames(recognizer, in_one_place):
    frames, place = in_one_place
    recognizer.name(frames["ball"], [Track(1, place)])
    recognizer.name(frames["ball"], [])
    assert recognizer.name(frames["mug"], [Track(1, place)])[1].label == "mug"


def test_a_routine_look_waits_for_company_but_not_for_long(recognizer, table):
    frame, regions = table
    ages_s = count(0, 1 / 30)

    def looked_at(*looks, breaks=0):
        age_s = next(ages_s)
        tracks = [
            Track(number, regions[kind], age_s=age_s, changes=look, breaks=breaks)
            for number, (kind, look) in enumerate(zip(TAUGHT_KINDS, looks, strict=False))
        ]
        return recognizer.name(frame, tracks)[0].inputs

    first = looked_at(0, 0, 0)
    assert [looked_at(1, 0, 0) is first for _ in range(4)] == [True, True, True, False]
    in_turn = looked_at(1, 0, 0), looked_at(2, 1, 1), looked_at(2, breaks=1)
    assert len(set(in_turn)) == 3


def test_a_drawn_box_never_waits(recognizer, table):
    frame, regions = table
    tracks = [Track(1, regions["ball"], "pinned", changes=look) for look in range(3)]
    assert len({recognizer.name(frame, [track])[1].inputs for track in tracks}) == 3


def test_an_object_swapped_in_place_is_renamed_within_half_a_second(recognizer):
    mug, can = Simulation(kinds=("mug",)), Simulation(kinds=("can",))
    frames = ((mug if index < 15 else can).frame(index / 30) for index in range(31))
    results = map(Pipeline(SceneSettings(), recognizer).step, frames)
    names = [[each.label for each in result.namings.values()] for result in results]
    assert (names[14], names[30]) == (["mug"], ["can"])
