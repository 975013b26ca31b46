"""Whether the active model should be left as it is, or be refitted to the samples."""

from collections.abc import Iterator
from contextlib import suppress

from core.models.model import Model
from core.project.versions import format_1
from core.project.versions.staleness import is_out_of_date
from core.project.versions.store import ModelStore
from core.system.errors import UserError


def needs_refit(store: ModelStore) -> bool:
    """Not while the user wants an older version, or has left a trained one inactive."""
    project = store.project
    if not project.classes():
        return False
    if store.active_id() is None:
        return not any(up_to_date_versions(store))
    model = store.read()
    return is_out_of_date(model, project) and not _is_wanted(store, model)


def up_to_date_versions(store: ModelStore) -> Iterator[Model]:
    """Those that know all the classes as they are now, newest first."""
    classes = store.project.classes()
    ids, count = {each.id for each in classes}, sum(each.count for each in classes)
    for card in reversed(store.cards()):
        if card.samples <= count and {each.id for each in card.classes} == ids:
            with suppress(UserError):
                model = store.read(card.id)
                if not is_out_of_date(model, store.project):
                    yield model


def _is_wanted(store: ModelStore, model: Model) -> bool:
    if (chosen := store.is_chosen(model.card.id)) is not None:
        return chosen
    # The first release noted no choice. It activated every refit, so the user went back from this.
    newer = (each.card for each in up_to_date_versions(store) if each.card.id > model.card.id)
    return any(map(format_1.was_refitted, newer))
