"""Drawing a test set from graded visits, sitting it, and marking it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from analysis.evaluation.metrics import Estimate, quadratic_kappa
from screening.accounts.models import Site, User
from screening.audit.log import record
from screening.imaging.models import Photograph
from screening.patients.models import Eye as Side
from screening.protocols.findings import Eye
from screening.protocols.rules import Scheme
from screening.reports import intervals
from screening.reports.facts.screens import level_of
from screening.reports.models import TestAnswer, TestCase, TestSet
from screening.review.grading import overall
from screening.review.models import EyeGrade, Grade

SMALLEST, LARGEST = 4, 100
_DRAWN_FROM = 300  # the latest grades of each kind
# Far richer in disease than a clinic's day, or sensitivity could not be measured.
_MIX = (
    (Q(sight_threatening=True), 0.2),
    (Q(referable=True, sight_threatening=False), 0.25),
    (Q(referable=False, ungradable=True), 0.05),
    (Q(referable=False, ungradable=False, icdr=1), 0.25),
    (Q(referable=False, ungradable=False, icdr=0), 0.25),
)


@transaction.atomic
def draw(user: User, name: str, site: Site, size: int) -> TestSet:
    """Visits that two graders saw come first, as their final grade is the surer."""
    finals = Grade.objects.filter(
        Exists(Photograph.objects.gradable().filter(visit=OuterRef("case__visit"))),
        case__final_grade=F("pk"),
        case__visit__patient__site=site,
    )
    checked = Grade.objects.filter(case=OuterRef("case")).exclude(grader=OuterRef("grader"))
    chosen, spare = [], []
    for kind, share in _MIX:
        latest = finals.filter(kind).order_by("-submitted_at")[:_DRAWN_FROM]
        found = list(latest.values_list(Exists(checked), "pk"))
        found.sort(key=lambda each: (not each[0], random.random()))
        chosen += found[: int(size * share)]
        spare += found[int(size * share) :]
    chosen += random.sample(spare, min(len(spare), size - len(chosen)))
    if len(chosen) < size:
        message = _("This site has only %s visits with a final grade. Ask for no more than that.")
        raise ValidationError({"size": message % len(chosen)})
    random.shuffle(chosen)
    test_set = TestSet.objects.create(name=name, site=site, made_by=user)
    TestCase.objects.bulk_create(TestCase(test_set=test_set, reference_id=pk) for _c, pk in chosen)
    record(user, "test_set.made", target=test_set, size=size)
    return test_set


def standing_cases() -> QuerySet[TestCase]:
    """A visit drops out once it is reopened or corrected, or its person moves to another site."""
    return TestCase.objects.filter(
        reference__case__final_grade=F("reference"),
        reference__case__visit__patient__site=F("test_set__site"),
    )


def unanswered(test_set: TestSet, grader: User) -> QuerySet[TestCase]:
    return standing_cases().filter(test_set=test_set).exclude(answers__grader=grader)


@transaction.atomic
def answer(grader: User, case: TestCase, eyes: Sequence[Eye], scheme: Scheme) -> TestAnswer:
    """The first answer stands, because the feedback follows it."""
    columns = [EyeGrade.columns(*pair, scheme) for pair in zip(Side.values, eyes, strict=True)]
    given, created = TestAnswer.objects.get_or_create(
        case=case, grader=grader, defaults={"eyes": columns, "level": level_of(overall(eyes))}
    )
    if created:
        record(grader, "test_set.answered", target=given)
    return given


def agreed_level(case: TestCase) -> int:
    return level_of(vars(case.reference))


@dataclass(frozen=True)
class Marks:
    """`pairs` holds the level given and the level agreed, for each answer."""

    pairs: list[tuple[int, int]]

    @property
    def agreement(self) -> Estimate | None:
        return _share([given == agreed for given, agreed in self.pairs])

    @property
    def sensitivity(self) -> Estimate | None:
        return _share([given >= 2 for given, agreed in self.pairs if agreed >= 2])

    @property
    def specificity(self) -> Estimate | None:
        return _share([given in (0, 1) for given, agreed in self.pairs if agreed in (0, 1)])

    @property
    def kappa(self) -> Estimate | None:
        gradable = [pair for pair in self.pairs if min(pair) >= 0]
        given, agreed = ([pair[side] for pair in gradable] for side in (0, 1))
        return quadratic_kappa(given, agreed) if gradable else None


def _share(outcomes: list[bool]) -> Estimate | None:
    return intervals.share(*(intervals.Side.plain(outcomes.count(each)) for each in (True, False)))
