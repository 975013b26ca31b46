"""Edits chosen at random."""

from core.frame import Box, Region
from core.project.project import Fix

NAMES = ["mug", "Mug", "cap", "bowl", "茶碗"]


def random_edit(project, rng):
    classes, sessions, trash = project.classes(), project.sessions(), project.trash()
    ids = [listed.id for listed in project.listing()]
    some, name = rng.sample(ids, min(len(ids), 2)), rng.choice(NAMES)
    region = Region(Box(rng.randrange(10), 0, 30, 30))
    edits = [lambda: project.restore_session(rng.choice(trash).id)] * 3 if trash else []
    if sessions:
        session = rng.choice(sessions).id
        edits += [
            lambda: project.rename_session(session, name),
            lambda: project.delete_session(session),
            lambda: project.fix_boxes([Fix(project.frames(session)[0].id, name, region)]),
        ]
    if classes:
        one, other, box = rng.choice(classes).id, rng.choice(classes).id, project.boxes(some)[0]
        edits += [
            lambda: project.relabel(some, name),
            lambda: project.delete_boxes(some),
            lambda: project.rename_class(one, name),
            lambda: project.merge_classes(one, other),
            lambda: project.delete_class(one),
            lambda: project.set_scope(one, rng.choice(["auto", "object", "kind"])),
            lambda: project.confirm(ids),
            lambda: project.fix_boxes([Fix(box.frame_id, name, region, box.id)]),
        ]
    rng.choice(edits)()
