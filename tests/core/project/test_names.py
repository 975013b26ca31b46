import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from core.project.names import class_key, clean_name
from core.system.errors import UserError
from tests.core.project.making import AWKWARD_NAMES, counts, record


@pytest.mark.parametrize(
    ("one", "other"),
    [("Mug", "mug "), ("tea  cup", "Tea\tCup"), ("caf\u00e9", "CAFE\u0301"), ("Maß", "MASS")],
)
def test_spellings_of_one_name_are_one_class(project, one, other):
    record(project, [one, other], frames=1)
    assert counts(project) == {clean_name(one): 2}


@pytest.mark.parametrize("name", ["", " \n", "\0", "x" * 101])
def test_unusable_names_are_refused(name):
    with pytest.raises(UserError, match="name"):
        clean_name(name)


@given(st.text(st.characters(), max_size=30))
def test_a_cleaned_name_is_the_same_class_and_can_be_stored(name):
    assume(class_key(name))
    cleaned = clean_name(name)
    assert clean_name(cleaned) == cleaned == cleaned.encode().decode()
    assert class_key(cleaned) == class_key(name)


def test_awkward_names_stay_text_and_reach_no_path(project):
    record(project, AWKWARD_NAMES, frames=1, name="../CON")
    assert counts(project) == dict.fromkeys(AWKWARD_NAMES, 1)
    assert project.sessions()[0].name == "../CON"
    files = (path for path in project.folder.parent.rglob("*") if path.is_file())
    assert {path.relative_to(project.folder).as_posix() for path in files} == {
        "project.sqlite",
        "sessions/0001/camera.json",
        "sessions/0001/times.txt",
        "sessions/0001/color/000000.jpg",
        "sessions/0001/depth/000000.png",
    }
