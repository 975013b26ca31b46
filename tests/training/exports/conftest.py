import pytest

from core.frame import Box, Region
from core.project.project import Fix, Project
from tests.core.project.making import AWKWARD_NAMES, record


@pytest.fixture
def project(tmp_path):
    """With boxes with and without masks, and with things that must not be exported."""
    project = Project(tmp_path / "project")
    record(project, AWKWARD_NAMES, frames=4)
    record(project, AWKWARD_NAMES, frames=1, first=10)
    record(project, [], first=20)
    project.delete_session(record(project, ["trashed"], first=30))
    old = project.frames(1)[0].boxes[AWKWARD_NAMES.index("CON")]
    project.fix_boxes([Fix(old.frame_id, "CON", Region(Box(0, 0, 64, 47)), old.id)])
    return project
