"""A share and its 95% interval, when each counted case may stand for several."""

from typing import NamedTuple

from analysis.evaluation.metrics import Estimate

_TAIL = 0.025


class Side(NamedTuple):
    """One side of a share: its cases, the sum of their weights, and that of the squares."""

    cases: int
    weight: float
    squares: float

    @classmethod
    def plain(cls, cases: int) -> "Side":
        return cls(cases, cases, cases)

    def one_more(self, weight: float) -> "Side":
        return Side(self.cases + 1, self.weight + weight, self.squares + weight**2)

    @property
    def scale(self) -> float:
        return self.squares / self.weight if self.weight else 0.0


def share(met: Side, unmet: Side, *, unseen_weight: float = 0) -> Estimate | None:
    """Each side's sum is taken as a gamma variable, and each limit allows for one case not seen.

    With equal weights this is Clopper and Pearson's exact interval. `unseen_weight` is what one
    more unmet case could stand for, so a thin sample with no miss in it does not look like proof.
    """
    if not met.cases + unmet.cases:
        return None
    low = _lower(met, unmet.one_more(max(unseen_weight, unmet.scale or met.scale)))
    high = 1 - _lower(unmet, met.one_more(met.scale or unmet.scale))
    value = met.weight / (met.weight + unmet.weight)
    return Estimate(value, min(low, value), max(high, value), met.cases, met.cases + unmet.cases)


def _lower(side: Side, other: Side) -> float:
    from scipy.special import betaincinv

    if not side.cases:
        return 0.0
    part = float(betaincinv(side.weight / side.scale, other.weight / other.scale, _TAIL))
    return side.scale * part / (side.scale * part + other.scale * (1 - part))
