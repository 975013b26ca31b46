import numpy as np
import pytest

from core.cameras.demo import Simulation
from core.project.lesson import Lesson
from core.project.project import Project
from training.features.extraction import extract, feature_cache
from training.teach import Learner, activate_keeping_classes


def teach_duck(project):
    lesson = Lesson(project, "duck")
    for time_s in range(0, 12, 3):
        frame, things = Simulation().render(time_s)
        lesson.offer(frame, next(each.region for each in things if each.kind == "duck"), wait=True)
    lesson.stop()


def computed(project, engine):
    """The extraction, and how many samples it had to look at."""
    totals = [0]
    found = extract(
        project.samples(), engine, feature_cache(project), lambda *args: totals.append(args[2])
    )
    return found, totals[-1]


def test_only_new_samples_are_looked_at(small_project, engine):
    before, count = computed(small_project, engine)
    assert count == 0
    teach_duck(small_project)
    after, count = computed(small_project, engine)
    assert count == len(after.samples) - len(before.samples) > 0


def test_catching_up_on_a_lesson_leaves_nothing_for_the_refit(small_project, engine):
    teach_duck(small_project)
    lesson = max(session.id for session in small_project.sessions())
    assert {sample.label for sample in small_project.samples(lesson)} == {"duck"}
    Learner(small_project, "cpu").cache_features(lesson)
    assert computed(small_project, engine)[1] == 0


def test_a_model_read_back_from_disk_finds_its_cached_features(small_project):
    assert computed(small_project, Learner(small_project, "cpu").load().engine)[1] == 0


@pytest.mark.parametrize("kept", [0, 100, 20_000])
def test_a_damaged_cache_is_rebuilt(small_project, engine, kept):
    before, _ = computed(small_project, engine)
    (path,) = feature_cache(small_project).glob("features-*")
    path.write_bytes(path.read_bytes()[:kept] + b"junk" * 50)
    after, count = computed(small_project, engine)
    assert count == len(after.samples)
    np.testing.assert_allclose(after.features.cues, before.features.cues)


def test_a_truncated_image_is_skipped_and_named(small_project, engine):
    samples = small_project.samples()
    path = samples[0].files.depth
    path.write_bytes(path.read_bytes()[:500])
    found = extract(samples, engine)
    assert found.samples == [sample for sample in samples if sample.files.depth != path]
    assert len(found.features) == len(found.samples)
    assert [path.name in reason for reason in found.skipped] == [True]


def test_a_new_class_joins_and_the_old_ones_stay(small_project, engine):
    teach_duck(small_project)
    heads = Learner(small_project, "cpu").refit().model.heads
    found, _ = computed(small_project, engine)
    guesses = [heads.classes[best] for best in heads.scores(found.features).fused.argmax(axis=1)]
    assert guesses == [sample.label for sample in found.samples]
    assert len(heads.classes) == 7


def test_the_first_class_works_alone(tmp_path, small_project, engine):
    teach_duck(project := Project(tmp_path / "new"))
    heads = Learner(project, "cpu").refit().model.heads
    assert heads.scores(computed(project, engine)[0].features).known().all()
    assert heads.scores(computed(small_project, engine)[0].features).known().mean() < 0.1


def test_a_model_that_takes_over_keeps_what_was_taught_meanwhile(small_project):
    assert activate_keeping_classes(small_project, 1, "cpu") == 1
    teach_duck(small_project)
    assert activate_keeping_classes(small_project, 1, "cpu") == 2
    assert "duck" in Learner(small_project, "cpu").load().model.heads.classes


def test_rolling_back_is_exact(small_project):
    teach_duck(small_project)
    learner = Learner(small_project, "cpu")
    learner.refit()
    assert "duck" not in learner.use(1).model.heads.classes
    assert learner.store.active_id() == 1


def test_deleting_every_class_leaves_nothing_to_name(small_project):
    for each in small_project.classes():
        small_project.delete_class(each.id)
    assert Learner(small_project, "cpu").refit().model is None
    assert Learner(small_project, "cpu").load().model is None


def test_a_model_that_takes_over_forgets_a_class_deleted_meanwhile(small_project):
    first, second, *_ = small_project.classes()
    small_project.rename_class(first.id, "only renamed")
    assert activate_keeping_classes(small_project, 1, "cpu") == 1
    small_project.delete_class(second.id)
    assert (
        second.name
        not in Learner(small_project, "cpu").use(1, keep_taught=True).model.heads.classes
    )


def test_teaching_recovers_from_a_damaged_active_model(small_project):
    (small_project.folder / "models/1/heads.safetensors").write_bytes(b"")
    assert Learner(small_project, "cpu").refit().model.card.id == 2
