"""What users may call classes and sessions. A name is only ever text, never part of a path."""

import unicodedata

from core.system.errors import UserError

MAX_NAME_LENGTH = 100

_NOT_TEXT = ("Cc", "Cs")  # control codes, and what is left of bytes that were not UTF-8


def class_key(name: str) -> str:
    """Equal for names that mean the same class, such as "Mug" and "mug "."""
    return _tidied(unicodedata.normalize("NFD", name).casefold())


def clean_name(name: str) -> str:
    """The name as it is stored: on one line, with single spaces between its words."""
    cleaned = _tidied(name)
    if not cleaned:
        raise UserError("A name cannot be empty.")
    if len(cleaned) > MAX_NAME_LENGTH:
        raise UserError(f"The name “{cleaned[:20]}…” is longer than {MAX_NAME_LENGTH} characters.")
    return cleaned


def _tidied(name: str) -> str:
    if not name.isprintable():
        name = "".join(" " if unicodedata.category(c) in _NOT_TEXT else c for c in name)
    return unicodedata.normalize("NFC", " ".join(name.split()))
