"""Whether a model has learnt what the project holds now: the one test of "out of date"."""

import hashlib
from collections.abc import Iterable, Mapping

import numpy as np

from core.images import DamagedImage
from core.models.model import Model
from core.models.sample_set import SampleSet, fingerprints
from core.project.contents import Advice, Listed, learnable
from core.project.project import Project
from core.samples import Sample

CHUNK = 64  # samples that are looked up at a time


def labelled_set(
    samples: Iterable[Sample | Listed], advice: Advice, class_ids: Mapping[str, int]
) -> SampleSet:
    """Each sample and each piece of advice with its class, whatever that is called."""
    keys = [_labelled_key(sample, class_ids) for sample in samples]
    return SampleSet.of(keys + _advice_keys(advice, class_ids))


def project_digest(project: Project) -> str:
    labelled = labelled_set(learnable(project.listing()), project.advice(), _class_ids(project))
    return hashlib.sha256(labelled.members.tobytes()).hexdigest()


def is_out_of_date(model: Model, project: Project) -> bool:
    """Whether a sample or advice has gone, changed or come, since the model learnt.

    New samples do not count if they cannot be read, or are of a class that was left out on purpose.
    """
    ids, left_out = _class_ids(project), set(model.card.left_out)
    listed = [each for each in learnable(project.listing()) if ids.get(each.label) not in left_out]
    present = fingerprints(_labelled_key(each, ids) for each in listed)
    advised = fingerprints(_advice_keys(project.advice(), ids))
    if not np.isin(model.labelled.members, np.concatenate([present, advised])).all():
        return True
    if not np.isin(advised, model.labelled.members).all():
        return True
    new = [listed[row].id for row in np.flatnonzero(~np.isin(present, model.labelled.members))]
    chunks = (project.boxes(new[start : start + CHUNK]) for start in range(0, len(new), CHUNK))
    return any(_is_readable(box.sample) for chunk in chunks for box in chunk)


def _labelled_key(sample: Sample | Listed, class_ids: Mapping[str, int]) -> str:
    return f"{sample.key} {class_ids.get(sample.label)}"


def _advice_keys(advice: Advice, class_ids: Mapping[str, int]) -> list[str]:
    scopes = [f"{class_ids.get(name)} means {scope}" for name, scope in advice.scopes.items()]
    return scopes + [
        f"{each.sample.key} is not {each.denied and class_ids.get(each.denied)}"
        for each in advice.counter_examples
    ]


def _class_ids(project: Project) -> dict[str, int]:
    return {each.name: each.id for each in project.classes()}


def _is_readable(sample: Sample) -> bool:
    try:
        sample.region(sample.files.load())
    except DamagedImage:
        return False
    return True
