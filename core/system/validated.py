"""The base of everything that is read from a settings file, a recipe or a model's description."""

from pydantic import BaseModel, ConfigDict


class Validated(BaseModel):
    """Immutable data read from a file, where an unknown key is a mistake."""

    # Defaults are converted like given values, so that equal values make equal cache keys.
    model_config = ConfigDict(
        validate_default=True, frozen=True, extra="forbid", allow_inf_nan=False
    )
