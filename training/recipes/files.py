"""Reading and writing recipes as TOML. A file or a setting may change part of another recipe."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

import resources
from core.system.errors import UserError, explain
from core.system.files import read_text
from training.recipes.recipe import PRETRAINED, RANDOM, Recipe

BUILT_IN = Path(resources.__file__).parent / "recipes"
MAX_BYTES = 100 << 10

Table = dict[str, Any]


def recipe_names() -> list[str]:
    """The built-in recipes, ours before the papers'."""
    ours = ["quick", "finetune"]
    return ours + sorted(path.stem for path in BUILT_IN.glob("*.toml") if path.stem not in ours)


def load_recipe(name_or_path: str | Path, settings: Sequence[str] = ()) -> Recipe:
    """A built-in recipe or a file, changed by settings such as "stages.depth.iterations=50"."""
    return _checked(_with_settings(_table(str(name_or_path)), settings), str(name_or_path))


def changed(recipe: Recipe, changes: Table) -> Recipe:
    """A checked copy, with changes nested as in a file: {"augmentation": {"noise": 0.5}}."""
    return _checked(_merged(recipe.model_dump(), changes), recipe.name)


def dump_recipe(recipe: Recipe) -> str:
    return tomli_w.dumps(recipe.model_dump(mode="json", exclude_none=True))


def _checked(table: Table, source: str) -> Recipe:
    try:
        return Recipe.model_validate(table)
    except ValidationError as error:
        raise UserError(f"The recipe {source} cannot be used. {explain(error)}") from error


def _table(source: str) -> Table:
    names = recipe_names()
    path = BUILT_IN / f"{source}.toml" if source in names else Path(source)
    if not path.is_file():
        raise UserError(f"There is no recipe {source}. Give a TOML file or {', '.join(names)}.")
    try:
        table = tomllib.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}") from error
    table = {"name": path.stem} | _with_weights_in(path.parent, table)
    base = table.pop("based_on", None)
    if base is None:
        return table
    if base not in names:
        raise UserError(f"{path}: based_on is {base!r}, not one of {', '.join(names)}.")
    return _merged(_table(base), table)


def _with_settings(table: Table, settings: Sequence[str]) -> Table:
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise UserError(f"Write the setting {setting!r} as KEY=VALUE, such as seed=1.")
        change = parse_value(text.strip())
        for part in reversed(key.strip().split(".")):
            change = {part: change}
        table = _merged(table, _with_weights_in(Path(), change))
    return table


def parse_value(text: str) -> Any:
    """A TOML value. Other text stands for itself, since shells take quotation marks away."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def _with_weights_in(folder: Path, table: Table) -> Table:
    """Make the paths of weights files absolute, so that the recipe means the same anywhere."""
    weights = table.get("weights")
    if not isinstance(weights, dict):
        return table
    files = {
        stream: str((folder / Path(source).expanduser()).absolute())
        for stream, source in weights.items()
        if isinstance(source, str) and source not in (PRETRAINED, RANDOM, "")
    }
    return table | {"weights": weights | files}


def _merged(base: Table, changes: Table) -> Table:
    merged = dict(base)
    for key, change in changes.items():
        nested = isinstance(change, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], change) if nested else change
    return merged
