"""A project's model versions. Each is a numbered folder whose files appear whole and never change.

Heads that were refitted for another definition lie in a folder of their own inside the version's.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import ValidationError

from core.models import cues, definition
from core.models.architecture import STREAM_NAMES
from core.models.heads import Features, Heads
from core.models.model import FORMAT, Digests, Model, ModelCard, TaughtClass
from core.models.sample_set import SampleSet
from core.models.streams import Streams, WeightFile
from core.project.contents import NO_ADVICE, Advice
from core.project.project import Project
from core.project.versions import format_1
from core.project.versions.staleness import labelled_set, project_digest
from core.samples import Sample
from core.system.drafts import drafting
from core.system.errors import UserError, explain
from core.system.files import is_inside, replacing, write_atomically

CARD_FILE, HEADS_FILE = "model.json", "heads.safetensors"
ACTIVE_FILE, CHOSEN_FILE, LAST_FILE = "active.txt", "chosen.txt", "last.txt"
HELD_OUT_FILE = "held-out.json"
LARGEST_FILE = {CARD_FILE: 4 << 20, HELD_OUT_FILE: 256 << 20, HEADS_FILE: 1 << 30}
LARGEST_NOTE = 100
SAMPLE_SETS = "samples.streams", "samples.heads", "samples.lessons"


class ModelStore:
    def __init__(self, project: Project) -> None:
        self.project, self.folder = project, project.folder / "models"
        self.weights = self.folder / "weights"

    def ids(self) -> list[int]:
        names = (path.name for path in self.folder.glob("*"))
        return sorted(int(name) for name in names if name.isascii() and name.isdigit())

    def card(self, model_id: int) -> ModelCard:
        return self._find(model_id)[0]

    def versions(self) -> dict[int, ModelCard | UserError]:
        """Every version, oldest first, with the reason for each that cannot be opened."""
        found: dict[int, ModelCard | UserError] = {}
        for model_id in self.ids():
            try:
                found[model_id] = self.card(model_id)
            except UserError as error:
                found[model_id] = error
        return found

    def cards(self) -> list[ModelCard]:
        return [card for card in self.versions().values() if isinstance(card, ModelCard)]

    def active_id(self) -> int | None:
        path = self.folder / ACTIVE_FILE
        if not path.exists():
            return None
        try:
            return int(self._read(path))
        except ValueError as error:
            raise UserError(f"{path} is damaged. Choose a model with `models use ID`.") from error

    def readable_active_id(self) -> int | None:
        """None also where the note of it is damaged, for callers that can do without it."""
        with suppress(UserError):
            return self.active_id()
        return None

    def activate(self, model_id: int, automatic: bool = False) -> None:
        """Unless it is `automatic`, this is the user's choice for the samples as they are now."""
        self.read(model_id)
        with self.changing():
            self.require(model_id)
            choice = b"\n" if automatic else self._choice(model_id)
            write_atomically(self.folder / CHOSEN_FILE, choice)
            write_atomically(self.folder / ACTIVE_FILE, f"{model_id}\n".encode())

    def is_chosen(self, model_id: int) -> bool | None:
        """Whether the user chose it, and the samples are still the same. None if nothing tells."""
        try:
            return self._read(self.folder / CHOSEN_FILE) == self._choice(model_id)
        except UserError:
            return None

    def load(self, model_id: int | None = None) -> Model:
        """A version that can be run as it is. `open_model` also refits one that cannot."""
        model = self.read(model_id)
        if not model.card.is_runnable:
            raise UserError(f"Model {model.card.id} must be refitted before it can be used.")
        return model

    def read(self, model_id: int | None = None) -> Model:
        """The active model by default. Its classes have the names that they have now."""
        current = {each.id: each.name for each in self.project.classes()}
        if (model_id := self.active_id() if model_id is None else model_id) is None:
            raise UserError(
                f"{self.project.folder} has no model yet. Teach objects in the window, "
                "or run `import` and then `train`."
            )
        card, folder = self._find(model_id)
        path = folder / HEADS_FILE
        content = self._read(path)
        if hashlib.sha256(content).hexdigest() != card.digests.heads:
            raise _damaged(path, "its checksum is wrong")
        try:
            tensors = safetensors.numpy.load(content)
            tuned_on, trained_on, labelled = (SampleSet(tensors.pop(key)) for key in SAMPLE_SETS)
            if card.format == 1:
                card = card.model_copy(update={"left_out": format_1.left_out(card, self.project)})
            heads = Heads(_names(card.classes, current), card.streams, card.backpropagated, tensors)
            if card.is_runnable:
                _check_fit(heads, card)
        except (safetensors.SafetensorError, KeyError, ValueError, IndexError, TypeError) as error:
            raise _damaged(path, f"it does not fit {CARD_FILE}") from error
        files = {name: self._weight_file(getattr(card.digests, name)) for name in STREAM_NAMES}
        return Model(card, Streams(card.architecture, files, tuned_on), heads, trained_on, labelled)

    def save(
        self,
        streams: Streams,
        heads: Heads,
        samples: Sequence[Sample],
        advice: Advice = NO_ADVICE,
        **facts: object,
    ) -> Model:
        """Add a version, without making it active. `facts` are fields of its card, as `recipe`."""
        model = self.unsaved(streams, heads, samples, advice, **facts)
        with self.changing():
            for file in streams.files.values():
                self._keep(file)
            model_id = self._last_id() + 1
            self._publish(model, self.folder / str(model_id))
            self.note_last_id()
            return self.load(model_id)

    def with_heads(
        self, model: Model, heads: Heads, samples: Sequence[Sample], advice: Advice
    ) -> Model:
        """The same version under today's definition, in memory. Its validation no longer holds."""
        kept = {"id", "created", "recipe", "shortened", "automatic", "left_out"}
        facts = {name: getattr(model.card, name) for name in kept}
        return self.unsaved(model.streams, heads, samples, advice, validation=None, **facts)

    def save_beside(self, model: Model) -> None:
        """Keep what `with_heads` made, beside the version's own files."""
        with self.changing():
            if not self.card(model.card.id).is_runnable:  # else another process was quicker
                self._publish(model, self._refitted_folder(model.card))

    def keep_held_out(self, model_id: int, verdicts: bytes) -> None:
        with self.changing():
            self.require(model_id)
            write_atomically(self.inside(self.folder / str(model_id) / HELD_OUT_FILE), verdicts)

    def held_out(self, model_id: int) -> bytes | None:
        """None for a version that was not validated under today's definition."""
        path = self.folder / str(model_id) / HELD_OUT_FILE
        return self._read(path) if self.card(model_id).validation and path.exists() else None

    def require(self, model_id: int) -> None:
        if model_id not in self.ids():
            raise UserError(f"There is no model {model_id}. The `models` command lists them.")

    def note_last_id(self) -> None:
        """So that no number is given out again, whatever becomes of its folder."""
        write_atomically(self.folder / LAST_FILE, f"{self._last_id()}\n".encode())

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One writer at a time, so that nothing is pruned that another has just come to need."""
        from filelock import FileLock  # slow to import

        self.project.ensure_created()
        self.inside(self.folder)
        lock = FileLock(self.inside(self.project.folder / "cache" / "models.lock"))
        with self.project.database.explaining("written"), lock:
            yield

    def inside(self, path: Path) -> Path:
        if not is_inside(path, self.project.folder):
            raise _damaged(path, "it links to a place outside the project")
        return path

    def _last_id(self) -> int:
        noted = [0]
        for name in LAST_FILE, ACTIVE_FILE:
            with suppress(UserError, ValueError):
                noted.append(int(self._read(self.folder / name)))
        return max(noted + self.ids())

    def _choice(self, model_id: int) -> bytes:
        return f"{model_id} {project_digest(self.project)}\n".encode()

    def _find(self, model_id: int) -> tuple[ModelCard, Path]:
        """Its card and where that lies: the one for today's definition, if there is one."""
        self.require(model_id)
        folder = self.folder / str(model_id)
        card = self._card_in(folder, model_id)
        if not card.is_runnable and (refitted := self._refitted_folder(card)).exists():
            return self._card_in(refitted, model_id), refitted
        return card, folder

    def _refitted_folder(self, card: ModelCard) -> Path:
        name = definition.short_name(definition.of_model(card.architecture))
        return self.folder / str(card.id) / f"refitted-{name}"

    def _card_in(self, folder: Path, model_id: int) -> ModelCard:
        path = folder / CARD_FILE
        try:
            content = json.loads(self._read(path))
            if content["format"] > FORMAT:
                raise UserError(f"{path} is from a newer FusionSight. Upgrade to use it.")
            if content["format"] == 1:
                content = format_1.renamed(content)
            card = ModelCard.model_validate(content | {"id": model_id})
        except ValidationError as error:
            raise _damaged(path, explain(error)) from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise _damaged(path, "it is not a model's JSON") from error
        if card.format == 1:
            return card.model_copy(update={"definition": format_1.definition(card.architecture)})
        return card

    def unsaved(
        self,
        streams: Streams,
        heads: Heads,
        samples: Sequence[Sample],
        advice: Advice,
        **facts: object,
    ) -> Model:
        """A version that exists only in memory."""
        facts = {"created": datetime.now(UTC), "shortened": False} | facts
        ids = {each.name: each.id for each in self.project.classes()}
        digests = {str(name): file.digest for name, file in streams.files.items()}
        facts |= {
            "samples": len(samples),
            "architecture": streams.architecture,
            "definition": definition.of_model(streams.architecture),
            "classes": [TaughtClass(id=ids.get(name), name=name) for name in heads.classes],
            "streams": heads.streams,
            "backpropagated": heads.backpropagated,
            "digests": Digests(heads="0" * 64, **digests),  # until they are written
        }
        trained_on = SampleSet.of(each.key for each in samples)
        labelled = labelled_set(samples, advice, ids)
        return Model(ModelCard.model_validate(facts), streams, heads, trained_on, labelled)

    def _publish(self, model: Model, folder: Path) -> None:
        sets = model.streams.tuned_on, model.trained_on, model.labelled
        extras = {key: each.members for key, each in zip(SAMPLE_SETS, sets, strict=True)}
        content = safetensors.numpy.save({**model.heads.tensors, **extras})
        digests = model.card.digests.model_copy(
            update={"heads": hashlib.sha256(content).hexdigest()}
        )
        card = model.card.model_copy(update={"digests": digests})
        with drafting(self.folder) as draft:
            write_atomically(draft / "version" / HEADS_FILE, content)
            write_atomically(draft / "version" / CARD_FILE, card.model_dump_json(indent=1).encode())
            (draft / "version").rename(folder)

    def _weight_file(self, digest: str) -> WeightFile:
        return WeightFile(self.inside(self.weights / f"{digest}.safetensors"), digest)

    def _keep(self, file: WeightFile) -> None:
        """Versions share their streams, so that teaching adds megabytes and not hundreds."""
        kept = self._weight_file(file.digest)
        if not (kept.path.exists() and (kept == file or WeightFile.at(kept.path) == kept)):
            source = file.verified()
            with replacing(kept.path, source.stat().st_size) as scratch:
                shutil.copyfile(source, scratch)

    def _read(self, path: Path) -> bytes:
        try:
            if self.inside(path).is_file():
                if path.stat().st_size > LARGEST_FILE.get(path.name, LARGEST_NOTE):
                    raise _damaged(path, "it is far too large")
                return path.read_bytes()
        except FileNotFoundError:
            pass  # another process has just pruned it
        raise _damaged(path, "it is missing")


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
