"""The base of everything that is read from a settings file, a recipe or a model's description."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable data read from a file, where an unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
