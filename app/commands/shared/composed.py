"""Parameters that are made from several options, so that each such group is declared once."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, isfunction, signature


def composed(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter `Annotated[T, make]` stands for the options of `make`, and gets its result."""
    makers, options = {}, list[Parameter]()
    for name, parameter in signature(command).parameters.items():
        if isfunction(make := getattr(parameter.annotation, "__metadata__", [None])[0]):
            makers[name] = make
        options += signature(make).parameters.values() if name in makers else [parameter]

    @wraps(command)
    def run(**given: object) -> None:
        for name, make in makers.items():
            given[name] = make(**{key: given.pop(key) for key in signature(make).parameters})
        command(**given)

    run.__annotations__ = {each.name: each.annotation for each in options}
    keywords = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in options]
    run.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
    return run
