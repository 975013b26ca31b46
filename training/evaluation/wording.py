"""Validations and comparisons in words that claim no more than their samples show."""

from core.models.model import ModelCard
from core.system.wording import counted, percent, shortened
from training.evaluation.naming_report import ONE_CLASS
from training.evaluation.uncertainty import likely_range
from training.monitoring.reporter import DECISIVE, Comparison

FINDINGS = {
    "better": "It is better than model {}",
    "worse": "It is worse than model {}",
    "unclear": "There is no clear difference from model {}",
}
SCORE_WORDS = {"named": "named rightly", "fused": "fused accuracy"}


def validated_as(card: ModelCard) -> str:
    if len(card.classes) == 1:
        return ONE_CLASS
    if (validation := card.validation) is None or card.score is None:
        return "There were too few reviewed samples to hold any out, so it has no score."
    color, depth = (percent(validation.accuracy.get(each)) for each in ("color", "depth"))
    doubt = f" (likely {share_range(card.score, validation.tests)})" if validation.tests else ""
    return (
        f"Validation: fused {percent(card.score)}{doubt}, colour {color}, depth {depth}, on "
        f"{counted(validation.samples, 'sample')}: {shortened(validation.split, 400)}."
    )


def compared(comparison: Comparison) -> str:
    new, active = comparison.new, comparison.active
    scores = ", ".join(
        f"{SCORE_WORDS[each]} {percent(new[each])} against {percent(active[each])}"
        for each in DECISIVE
        if each in comparison.change
    )
    return (
        f"{FINDINGS[comparison.finding].format(comparison.active_id)}: {scores}, on "
        f"{counted(comparison.samples, 'sample')} that neither learnt from."
    )


def share_range(share: float, tests: float) -> str:
    return "{:.0%} to {:.0%}".format(*likely_range(share, tests))


def worth(tests: float | None) -> str:
    if tests is None:
        return ""
    return (
        "Views of one object in one session are near copies, so these are worth about "
        f"{counted(round(tests), 'independent test')}. More sessions narrow the ranges."
    )
