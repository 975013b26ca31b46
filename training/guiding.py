"""Turning a project's advice into what the heads are fitted with."""

from collections.abc import Callable
from pathlib import Path

from core.engines.engine import Engine
from core.project.contents import Advice
from training.features.extraction import extract
from training.heads.guidance import CounterExamples, Guidance


def guidance_from(advice: Advice, engine: Callable[[], Engine], cache: Path | None) -> Guidance:
    """`engine` is slow, and is asked for only if needed. Unreadable views are passed over."""
    if not advice.counter_examples:
        return Guidance(advice.scopes)
    denied = {each.sample.key: each.denied for each in advice.counter_examples}
    found = extract([each.sample for each in advice.counter_examples], engine(), cache)
    examples = CounterExamples(found.features, [denied[each.key] for each in found.samples])
    return Guidance(advice.scopes, examples)
