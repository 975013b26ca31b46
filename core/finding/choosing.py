"""Choosing, among masks that overlap, those that explain most of the picture."""

from collections.abc import Iterable, Mapping

from core.finding.candidates import Candidate

LEAST_SCORE = 0.5
SAME = 0.75  # the overlap of two readings of one thing
MOST_SHARED = 0.3  # of the smaller of two objects


def choose(candidates: Iterable[Candidate], favors: Mapping[Candidate, float]) -> list[Candidate]:
    """Smallest first, each takes the place of those that it overlaps if it outweighs them all.

    `favors` multiply scores, for what is known of a mask from elsewhere.
    """
    scores = {each: each.score * favors.get(each, 1) for each in candidates}
    good = [each for each, score in scores.items() if score > LEAST_SCORE]
    weights = {each: each.weight * favors.get(each, 1) for each in good}
    chosen: list[Candidate] = []
    for each in sorted(good, key=lambda each: each.pixels):
        rivals = [other for other in chosen if overlap(each, other)]
        if weights[each] > sum(weights[rival] for rival in rivals):
            chosen = [other for other in chosen if other not in rivals] + [each]
    # One may have lost to another that lost in its turn.
    chosen = apart([*chosen, *sorted(good, key=scores.__getitem__, reverse=True)])
    # Weight favours the larger of two readings of one thing, which is the one with its shadow.
    best = [max(_readings(each, good, chosen), key=scores.__getitem__) for each in chosen]
    return apart(sorted(best, key=lambda each: -each.pixels))


def apart(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Each that overlaps none of those kept before it."""
    kept: list[Candidate] = []
    for each in candidates:
        if not any(overlap(each, other) for other in kept):
            kept.append(each)
    return kept


def overlap(first: Candidate, second: Candidate) -> bool:
    small, large = (first, second) if first.pixels < second.pixels else (second, first)
    if small.pixels_shared_with(large) <= MOST_SHARED * small.pixels:
        return False
    return not (small.pixels < MOST_SHARED * large.pixels and small.is_content)


def _readings(one: Candidate, among: list[Candidate], chosen: list[Candidate]) -> list[Candidate]:
    """Those that are much the same as it, and leave its clear neighbours alone."""
    shared = ((each, each.pixels_shared_with(one)) for each in among)
    alike = (each for each, n in shared if n > SAME * (each.pixels + one.pixels - n))
    clear = [other for other in chosen if other is not one and other.is_clear]
    return [each for each in alike if not any(overlap(each, other) for other in clear)]
