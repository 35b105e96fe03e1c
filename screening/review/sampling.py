"""Chance, in one place."""

import random

from screening.review.models import Case, Protocol

DECOY_SHARE = 0.2


def draw() -> float:
    return random.random()


def draw_for_blind_sample(case: Case, protocol: Protocol) -> None:
    """Drawn when the first photograph arrives, before the machine has said anything."""
    case.draw = draw()
    case.clearable_probability = protocol.blind_share
    _sample(case, protocol.blind_share)


def thin_to_audit_share(case: Case) -> None:
    """Keep only the audit share of the visits that the machine may clear, on the same draw."""
    case.thinned = True
    _sample(case, case.clearable_probability)


def is_decoy(case: Case) -> bool:
    """Some blind cases queue with the urgent ones, or a place there would tell the grader much."""
    return case.machine_hidden and case.draw > (1 - DECOY_SHARE) * case.probability


def decoy_rank(case: Case) -> float:
    """A place among the urgent ones, from 0 to 1, that is as likely as any other."""
    return 1 - (1 - case.draw / case.probability) / DECOY_SHARE


def _sample(case: Case, probability: float) -> None:
    case.probability = probability
    case.sampled = case.draw < probability
