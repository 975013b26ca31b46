"""How model versions are worded, so that each row says what sets it apart."""

from typing import TYPE_CHECKING

from app.window.kit.entry_list import Entry
from app.window.kit.project_entries import when
from app.window.kit.theme import colors, icon
from app.window.state.versions import Versions
from core.system.errors import UserError
from core.system.wording import counted

if TYPE_CHECKING:
    from core.models.model import ModelCard


def version_entries(versions: Versions) -> list[Entry]:
    """Newest first."""
    entries, before = [], None
    for number, card in versions.cards.items():
        if isinstance(card, UserError):
            broken = icon("alert-outline")
            entries.append(Entry(number, f"{number}", "cannot be opened", broken, str(card)))
        else:
            entries.append(_entry(card, before, is_active=number == versions.active_id))
            before = card
    return entries[::-1]


def _entry(card: "ModelCard", before: "ModelCard | None", *, is_active: bool) -> Entry:
    recipe = f"{card.recipe}{' (shortened)' * card.shortened}"
    change = _change(card, before) if card.automatic and before else None
    contents = f"{counted(len(card.classes), 'class')} · {counted(card.samples, 'sample')}"
    more = f"{recipe}, {when(card.created.timestamp())}"
    score = card.score
    if card.validation is None or score is None:
        detail, more = contents, f"{more}\nNot validated"
    else:
        detail = f"{score:.1%} of {card.validation.samples:,} held out"
        more = f"{contents}\n{more}\n{card.validation.split}"
    mark = icon("check-circle", colors().accent) if is_active else icon("circle-outline")
    return Entry(card.id, f"{card.id} · {change or recipe}", detail, mark, more)


def _change(card: "ModelCard", before: "ModelCard") -> str | None:
    """What a refit has that the row below it lacks. None if their networks differ too."""
    if (card.digests.color, card.digests.depth) != (before.digests.color, before.digests.depth):
        return None
    now, then = ({c.id or c.name: c.name for c in each.classes} for each in (card, before))
    for word, these, those in (("with", now, then), ("without", then, now)):
        if names := [name for key, name in these.items() if key not in those]:
            return f"{word} {', '.join(names)}"
    if gained := card.samples - before.samples:
        return f"{counted(abs(gained), 'sample')} {'more' if gained > 0 else 'fewer'}"
    return "corrected"
