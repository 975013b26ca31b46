"""Deleting model versions, and the weights that no version needs any more."""

import re
from collections.abc import Sequence
from contextlib import suppress

from core.models.architecture import STREAM_NAMES
from core.project.versions.store import ModelStore
from core.system.drafts import clear_drafts, drafting
from core.system.errors import UserError

KEPT_REFITS = 5
WEIGHTS_FILE = re.compile(r"[0-9a-f]{64}\.safetensors")


def delete_version(store: ModelStore, model_id: int) -> None:
    """A damaged one too."""
    store.require(model_id)
    with store.changing():
        store.require(model_id)
        if model_id == _active_id(store):
            raise UserError(
                f"Model {model_id} is the active one. Use another version first, then delete it."
            )
        _remove(store, [model_id])


def prune(store: ModelStore) -> list[str]:
    """Drop old refits, unused weights and dead drafts. Returns the digests of those weights."""
    with store.changing():
        refits = [card.id for card in store.cards() if card.automatic]
        active = store.active_id()
        _remove(store, [number for number in refits[:-KEPT_REFITS] if number != active])
        for suffix in None, ".txt":
            clear_drafts(store.folder, suffix)
        clear_drafts(store.inside(store.weights), ".safetensors")
        return _drop_unused_weights(store)


def _active_id(store: ModelStore) -> int | None:
    with suppress(UserError):
        return store.active_id()
    return None


def _remove(store: ModelStore, model_ids: Sequence[int]) -> None:
    """Each is moved out of sight first, so that a kill leaves no half of one."""
    if model_ids:
        store.note_last_id()
        with drafting(store.folder) as draft:
            for name in map(str, model_ids):
                (store.folder / name).rename(draft / name)


def _drop_unused_weights(store: ModelStore) -> list[str]:
    cards = store.cards()
    if len(cards) < len(store.ids()):
        return []  # a damaged or newer version may need any of them
    used = {getattr(card.digests, name) for card in cards for name in STREAM_NAMES}
    files = [path for path in store.weights.glob("*") if WEIGHTS_FILE.fullmatch(path.name)]
    unused = [path for path in files if path.stem not in used]
    for path in unused:
        path.unlink()
    return [path.stem for path in unused]
