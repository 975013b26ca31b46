from app.headless.teacher import Teacher
from core.cameras.demo import Simulation
from core.project.correcting import IGNORE, correct, corrections


def test_a_lesson_overrules_a_correction_and_begins_anew_once_undone(small_project):
    frame, (duck,) = Simulation(kinds=("duck",)).render(0)
    correct(small_project, frame, duck.region, IGNORE)
    teacher = Teacher(small_project, "cpu")
    for _ in range(2):
        model, _ = teacher.teach("duck", frame, duck.region)
        assert ("duck" in model.heads.classes, corrections(small_project)) == (True, [])
        assert small_project.undo() == "Teach “duck”"
    teacher.finish()
