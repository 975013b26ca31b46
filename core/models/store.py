"""A project's model versions. Each is a numbered folder that appears whole and never changes."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import ValidationError

from core.errors import UserError, explain
from core.files import is_inside, replacing, write_atomically
from core.models import cues
from core.models.architecture import STREAM_NAMES
from core.models.heads import Features, Heads
from core.models.model import FORMAT, Digests, Model, ModelCard, TaughtClass, Validation
from core.models.sample_set import SampleSet
from core.models.streams import Streams, WeightFile
from core.project.project import Project
from core.samples import Sample

CARD_FILE, HEADS_FILE, ACTIVE_FILE = "model.json", "heads.safetensors", "active.txt"
LARGEST_FILE = {CARD_FILE: 4 << 20, HEADS_FILE: 1 << 30, ACTIVE_FILE: 100}
SAMPLE_SETS = "samples.streams", "samples.heads", "samples.lessons"


class ModelStore:
    def __init__(self, project: Project) -> None:
        self.project, self.folder = project, project.folder / "models"

    def ids(self) -> list[int]:
        names = (path.name for path in self.folder.glob("*"))
        return sorted(int(name) for name in names if name.isascii() and name.isdigit())

    def card(self, model_id: int) -> ModelCard:
        if model_id not in self.ids():
            raise UserError(f"There is no model {model_id}. The `models` command lists them.")
        path = self.folder / str(model_id) / CARD_FILE
        try:
            content = json.loads(self._read(path))
            if content["format"] > FORMAT:
                raise UserError(f"{path} is from a newer FusionSight. Upgrade to use it.")
            return ModelCard.model_validate(content | {"id": model_id})
        except ValidationError as error:
            raise _damaged(path, explain(error)) from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise _damaged(path, "it is not a model's JSON") from error

    def survey(self) -> dict[int, ModelCard | UserError]:
        """Every version, oldest first, with the reason for each that cannot be opened."""
        found: dict[int, ModelCard | UserError] = {}
        for model_id in self.ids():
            try:
                found[model_id] = self.card(model_id)
            except UserError as error:
                found[model_id] = error
        return found

    def cards(self) -> list[ModelCard]:
        return [card for card in self.survey().values() if isinstance(card, ModelCard)]

    def active_id(self) -> int | None:
        path = self.folder / ACTIVE_FILE
        if not path.exists():
            return None
        try:
            return int(self._read(path))
        except ValueError as error:
            raise UserError(f"{path} is damaged. Choose a model with `models use ID`.") from error

    def activate(self, model_id: int | None) -> None:
        if model_id is None:
            (self.folder / ACTIVE_FILE).unlink(missing_ok=True)
            return
        self.load(model_id)
        self.project.ensure_created()
        write_atomically(self.folder / ACTIVE_FILE, f"{model_id}\n".encode())

    def load(self, model_id: int | None = None) -> Model:
        """The active model by default. Its classes have the names that they have now."""
        current = {each.id: each.name for each in self.project.classes()}
        if (model_id := self.active_id() if model_id is None else model_id) is None:
            raise UserError(
                f"{self.project.folder} has no model yet. Teach objects in the window, "
                "or run `import` and then `train`."
            )
        card = self.card(model_id)
        path = self.folder / str(model_id) / HEADS_FILE
        content = self._read(path)
        if hashlib.sha256(content).hexdigest() != card.digests.heads:
            raise _damaged(path, "its checksum is wrong")
        try:
            tensors = safetensors.numpy.load(content)
            tuned_on, trained_on, lessons = (SampleSet(tensors.pop(key)) for key in SAMPLE_SETS)
            heads = Heads(_names(card.classes, current), card.streams, card.adopted, tensors)
            _check_fit(heads, card)
        except (safetensors.SafetensorError, KeyError, ValueError, IndexError, TypeError) as error:
            raise _damaged(path, f"it does not fit {CARD_FILE}") from error
        files = {name: self._weight_file(getattr(card.digests, name)) for name in STREAM_NAMES}
        return Model(card, Streams(card.architecture, files, tuned_on), heads, trained_on, lessons)

    def save(
        self,
        streams: Streams,
        heads: Heads,
        *,
        recipe: str,
        samples: Sequence[Sample],
        validation: Validation | None,
        shortened: bool = False,
    ) -> Model:
        """Add a version, without making it active."""
        self.project.ensure_created()
        for file in streams.files.values():
            self._keep(file)
        sets = streams.tuned_on, SampleSet.of(each.key for each in samples), self._lessons(samples)
        extras = {key: each.members for key, each in zip(SAMPLE_SETS, sets, strict=True)}
        content = safetensors.numpy.save({**heads.tensors, **extras})
        ids = {each.name: each.id for each in self.project.classes()}
        digests = {str(name): file.digest for name, file in streams.files.items()}
        card = ModelCard(
            created=datetime.now(UTC),
            recipe=recipe,
            shortened=shortened,
            samples=len(samples),
            validation=validation,
            architecture=streams.architecture,
            classes=tuple(TaughtClass(id=ids.get(name), name=name) for name in heads.classes),
            streams=heads.streams,
            adopted=heads.adopted,
            digests=Digests(heads=hashlib.sha256(content).hexdigest(), **digests),
        )
        with tempfile.TemporaryDirectory(prefix=".", dir=self.folder) as scratch:
            draft = Path(scratch, "draft")
            write_atomically(draft / HEADS_FILE, content)
            write_atomically(draft / CARD_FILE, card.model_dump_json(indent=1).encode())
            return self.load(self._publish(draft))

    def is_up_to_date(self, model: Model, samples: Sequence[Sample]) -> bool:
        """Whether it learnt from exactly these samples, in the classes that they are in now."""
        return np.array_equal(model.lessons.members, self._lessons(samples).members)

    def _lessons(self, samples: Sequence[Sample]) -> SampleSet:
        ids = {each.name: each.id for each in self.project.classes()}
        return SampleSet.of(f"{sample.key} {ids.get(sample.label)}" for sample in samples)

    def _publish(self, draft: Path) -> int:
        while True:
            model_id = max(self.ids(), default=0) + 1
            try:
                draft.rename(self.folder / str(model_id))
            except OSError:
                if model_id not in self.ids():  # else another process has just taken the number
                    raise
            else:
                return model_id

    def _weight_file(self, digest: str) -> WeightFile:
        return WeightFile(self._inside(self.folder / "weights" / f"{digest}.safetensors"), digest)

    def _keep(self, file: WeightFile) -> None:
        """Versions share their streams, so that teaching adds megabytes and not hundreds."""
        kept = self._weight_file(file.digest)
        if kept != file and not (kept.path.exists() and WeightFile.at(kept.path) == kept):
            with replacing(kept.path) as scratch:
                shutil.copyfile(file.path, scratch)

    def _inside(self, path: Path) -> Path:
        if not is_inside(path, self.project.folder):
            raise _damaged(path, "it links to a place outside the project")
        return path

    def _read(self, path: Path) -> bytes:
        if not self._inside(path).is_file():
            raise _damaged(path, "it is missing")
        if path.stat().st_size > LARGEST_FILE[path.name]:
            raise _damaged(path, "it is far too large")
        return path.read_bytes()


def _names(classes: Sequence[TaughtClass], current: dict[int, str]) -> tuple[str, ...]:
    """A class that is gone keeps its last name, marked if another class has taken that over."""
    taken = {current[each.id] for each in classes if each.id in current}
    return tuple(
        current[each.id]
        if each.id in current
        else each.name + (" (removed)" if each.name in taken else "")
        for each in classes
    )


def _check_fit(heads: Heads, card: ModelCard) -> None:
    widths = [card.architecture.stream(name).width for name in STREAM_NAMES]
    scores = heads.scores(Features(*(np.ones((1, n), np.float32) for n in (*widths, cues.COUNT))))
    if scores.fused.shape != (1, len(heads.classes)) or not np.isfinite(scores.fused).all():
        raise ValueError("the heads do not score these classes")


def _damaged(path: Path, cause: str) -> UserError:
    return UserError(f"{path} is damaged: {cause}. Use another model version, or train again.")
