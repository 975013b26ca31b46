"""Deleting model versions, and the weights that no version needs any more."""

import re
from collections.abc import Sequence

from core.models.architecture import STREAM_NAMES
from core.models.model import ModelCard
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
        if model_id == store.readable_active_id():
            raise UserError(
                f"Model {model_id} is the active one. Use another version first, then delete it."
            )
        _remove(store, [model_id])


def prune(store: ModelStore) -> list[str]:
    """Drop old refits, unused weights and dead drafts. Returns the digests of those weights."""
    with store.changing():
        _remove(store, _spare_refits(store))
        for suffix in None, ".txt":
            clear_drafts(store.folder, suffix)
        clear_drafts(store.inside(store.weights), ".safetensors")
        return _drop_unused_weights(store)


def _spare_refits(store: ModelStore) -> list[int]:
    """Where a trained version was deleted, its newest refit stays: it alone has those streams."""
    cards = store.cards()
    trained = {_streams_of(card) for card in cards if not card.automatic}
    heirs = {_streams_of(card): card.id for card in cards if _streams_of(card) not in trained}
    refits = [card.id for card in cards if card.automatic]
    return sorted(set(refits[:-KEPT_REFITS]) - {store.active_id(), *heirs.values()})


def _streams_of(card: ModelCard) -> tuple[str, ...]:
    return tuple(getattr(card.digests, name) for name in STREAM_NAMES)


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
    used = {digest for card in cards for digest in _streams_of(card)}
    files = [path for path in store.weights.glob("*") if WEIGHTS_FILE.fullmatch(path.name)]
    unused = [path for path in files if path.stem not in used]
    for path in unused:
        path.unlink()
    return [path.stem for path in unused]
