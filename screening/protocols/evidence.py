"""What blind grades prove about the machine's sensitivity, however often one looks.

The bounds come from betting. To test "sensitivity is at most m", a gambler starts with 1 and, on
each referable visit in the sample, multiplies that by

    1 + stake * weight * (caught - m) / m,      where caught is 1 or 0.

`weight` is the inverse of the visit's chance of being sampled, scaled by the chance that a missed
visit had at the time. So if the claim is true the game is at best fair, and by Ville's inequality
the chance that the gambler *ever* holds 20 is at most 5%. The lower bound is the highest m that is
refuted in this way. It uses no variance, so it does not collapse when there is no miss.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from math import log

import numpy as np
from numpy.typing import ArrayLike, NDArray

ERROR_RATE = 0.05
# The money is split evenly between these. The best stake against a floor of 85% is 0.33 for a 90%
# machine, 0.8 for a 97% one and 1 for a perfect one.
STAKES = np.array([0.35, 0.65, 0.8, 0.95])
# A run of recent cases may hold this many more misses than a machine at the floor would make.
EXCESS_MISSES = 2.0
_STEPS = 1000


@dataclass(frozen=True)
class Audit:
    """One referable visit in the blind sample."""

    missed: bool
    probability: float = 1.0  # of being sampled
    clearable_probability: float = 1.0  # the same, had the machine wanted to clear it

    @property
    def weight(self) -> float:
        return self.clearable_probability / self.probability


Tally = Mapping[tuple[bool, float], ArrayLike]


def tally(audits: Iterable[Audit]) -> Counter[tuple[bool, float]]:
    """Counts by (missed, weight), which are all that the bounds depend on."""
    return Counter((audit.missed, audit.weight) for audit in audits)


def estimate(audits: Iterable[Audit]) -> float | None:
    """Sensitivity, with each visit standing for 1 / probability visits."""
    caught = total = 0.0
    for audit in audits:
        total += 1 / audit.probability
        caught += (not audit.missed) / audit.probability
    return caught / total if total else None


def exceeds(counts: Tally, level: float) -> NDArray[np.bool_]:
    """Whether sensitivity is shown to be above `level`. Counts may be arrays, one for each look."""
    wealth = np.zeros_like(STAKES)
    for (missed, weight), count in counts.items():
        gain = STAKES * weight * ((not missed) - level) / level
        wealth = wealth + np.multiply.outer(count, np.log1p(gain))
    return np.asarray(np.logaddexp.reduce(wealth, axis=-1) >= log(len(STAKES) / ERROR_RATE))


def lower_bound(counts: Tally) -> float:
    """One-sided, at 95%, rounded down to a thousandth."""
    refuted = bisect_left(
        range(1, _STEPS), True, key=lambda step: not exceeds(counts, step / _STEPS)
    )
    return refuted / _STEPS


def upper_bound(counts: Tally) -> float:
    """One-sided, at 95%: the same game, played on the rate of misses."""
    return 1 - lower_bound({(not missed, weight): n for (missed, weight), n in counts.items()})


def cases_needed(counts: Counter[tuple[bool, float]], floor: float) -> int:
    """How many more referable visits, all caught, would lift the lower bound over the floor."""
    return bisect_left(
        range(10**7),
        True,
        key=lambda more: bool(exceeds(counts + Counter({(False, 1.0): more}), floor)),
    )


def excess_misses(audits: Iterable[Audit], floor: float) -> list[float]:
    """After each visit in turn, the misses beyond the floor's allowance in the worst run up to it.

    This is a CUSUM. It never goes below zero, so old successes buy no credit against a fall.
    """
    steps = (audit.weight * (1 if audit.missed else -(1 - floor) / floor) for audit in audits)
    return list(accumulate(steps, lambda excess, step: max(0.0, excess + step), initial=0.0))


def has_fallen(audits: Iterable[Audit], floor: float) -> bool:
    """Whether any run of these visits, in the order they took place, holds too many misses."""
    return max(excess_misses(audits, floor)) > EXCESS_MISSES


def is_falling(audits: Iterable[Audit], floor: float) -> bool:
    """Whether the run that ends with the latest visit does."""
    return excess_misses(audits, floor)[-1] > EXCESS_MISSES
