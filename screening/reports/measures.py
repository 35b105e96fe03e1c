"""Every measure: its words, and the conditions that give both its number and its people."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Q
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from screening.reports.facts.calls import GRACE
from screening.reports.facts.row import BANDS
from screening.reports.selection import Selection

Condition = Q | Callable[[Selection], Q]
_RIGHT = _("Called rightly")


@dataclass(frozen=True)
class Measure:
    """The share `met` of the facts `among`; without `met`, simply their number.

    `weighted` corrects for sampling, and `thin` says that its failures lie where the sample is
    thinnest. `grace` is how long after a period ends its figure can still change in due course.
    `meaning` says in a word or two what it is to meet it.
    """

    key: str
    label: Promise | str
    definition: Promise | str
    family: str
    among: Condition
    met: Condition | None = None
    weighted: bool = False
    thin: bool = False
    timeless: bool = False
    grace: timedelta | None = None
    meaning: Promise | str = _RIGHT

    def weight_column(self, selection: Selection) -> str:
        return "blind_weight" if selection.blind and self.family == "machine" else "weight"

    def denominator(self, selection: Selection) -> Q:
        condition = _resolve(self.among, selection)
        if self.weighted:
            condition &= Q(**{f"{self.weight_column(selection)}__gt": 0})
        return condition if self.timeless else condition & selection.in_period

    def numerator(self, selection: Selection) -> Q:
        return _resolve(self.met or Q(), selection)

    def explain(self, selection: Selection) -> str:
        standard = selection.standards.get(self.key)
        weeks = standard.weeks if standard else None
        return str(self.definition) % {"weeks": weeks} if weeks else str(self.definition)

    def settles_on(self, selection: Selection) -> date:
        standard = selection.standards.get(self.key)
        weeks = standard.weeks if standard else None
        return selection.period.end + (self.grace or timedelta(weeks=weeks or 0))


def _resolve(condition: Condition, selection: Selection) -> Q:
    return condition if isinstance(condition, Q) else condition(selection)


def _once_each(selection: Selection) -> Q:
    return Q(previous__lt=selection.period.first)


def _attended(selection: Selection) -> Q:
    return Q(attended__lte=selection.period.last)


def _in_time(key: str) -> Condition:
    return lambda selection: Q(weeks__lte=selection.standards[key].weeks)


_DECIDED = Q(ungradable__isnull=False)

PROGRAMME = (
    Measure(
        "coverage",
        _("Coverage"),
        _(
            "Of the eligible people who fell due in the period, those photographed by six weeks"
            " after its end."
        ),
        "due",
        _once_each,
        _attended,
        grace=GRACE,
        meaning=_("Photographed in time"),
    ),
    Measure(
        "offer",
        _("Offer"),
        _(
            "Of the eligible people who fell due in the period, those offered screening, or"
            " photographed without an offer, by its end. A letter counts once it has been sent."
        ),
        "due",
        _once_each,
        lambda selection: Q(offered__lte=selection.period.last),
        meaning=_("Offered in time"),
    ),
    Measure(
        "uptake",
        _("Uptake"),
        _(
            "Of the people given a first offer of routine screening in the period, those"
            " photographed by six weeks after its end."
        ),
        "offer",
        _once_each,
        _attended,
        grace=GRACE,
        meaning=_("Photographed in time"),
    ),
    Measure(
        "timely",
        _("Timely results"),
        _(
            "Of the visits in the period, those whose result was sent to the person within"
            " %(weeks)s weeks."
        ),
        "visit",
        Q(),
        _in_time("timely"),
        meaning=_("Told in time"),
    ),
    Measure(
        "urgent_seen",
        _("Urgent referrals seen"),
        _(
            "Of the urgent and same-day referrals raised in the period and not withdrawn, those"
            " seen at hospital within %(weeks)s weeks."
        ),
        "referral",
        Q(urgent=True),
        _in_time("urgent_seen"),
        meaning=_("Seen in time"),
    ),
    Measure(
        "routine_seen",
        _("Routine referrals seen"),
        _(
            "Of the routine referrals raised in the period and not withdrawn, those seen at"
            " hospital within %(weeks)s weeks."
        ),
        "referral",
        Q(urgent=False),
        _in_time("routine_seen"),
        meaning=_("Seen in time"),
    ),
    Measure(
        "ungradable",
        _("Ungradable"),
        _(
            "Of the people with a result for a visit in the period, those with an eye that could"
            " not be graded or photographed. Only their first such visit counts."
        ),
        "visit",
        lambda selection: _DECIDED & _once_each(selection),
        Q(ungradable=True),
        meaning=_("Ungradable"),
    ),
)

PEOPLE = (
    Measure(
        "screened",
        _("People screened"),
        _("People now in the programme, eligible or suspended, who have been photographed."),
        "person",
        Q(screened=True),
        timeless=True,
    ),
    Measure(
        "unscreened",
        _("Not yet screened"),
        _("People now in the programme, eligible or suspended, who have never been photographed."),
        "person",
        Q(screened=False),
        timeless=True,
    ),
)

_REFERABLE, _NOT_REFERABLE = Q(final__in=[2, 3, 4]), Q(final__range=(0, 1))
_CALLED_REFERABLE, _CALLED_LESS = Q(machine="referable"), Q(machine__in=["normal", "mild"])
_CALLED_NORMAL, _CALLED_ABNORMAL = Q(machine="normal"), Q(machine__in=["mild", "referable"])
_NO_ANSWER, _ANALYSED = Q(machine__in=["unknown", "failed"]), ~Q(machine="")


def _accuracy(
    key: str, label: Promise | str, definition: Promise | str, among: Q, met: Q, thin: bool = False
) -> Measure:
    return Measure(key, label, definition, "machine", among & _ANALYSED, met, True, thin)


VERDICTS = (
    Measure(
        "normal", _("Normal"), _("Visits the machine called normal."), "machine", _CALLED_NORMAL
    ),
    Measure(
        "abnormal",
        _("Abnormal"),
        _("Visits in which the machine saw retinopathy."),
        "machine",
        _CALLED_ABNORMAL,
    ),
    Measure(
        "unknown",
        _("Unknown"),
        _("Visits the machine could not judge, or whose analysis failed."),
        "machine",
        _NO_ANSWER,
    ),
)

REFERABLE = (
    _accuracy(
        "sensitivity",
        _("Sensitivity"),
        _(
            "Of the visits finally graded referable, those the machine called referable. Unknown"
            " counts as wrong."
        ),
        _REFERABLE,
        _CALLED_REFERABLE,
        thin=True,
    ),
    _accuracy(
        "specificity",
        _("Specificity"),
        _(
            "Of the visits finally graded ICDR 0 or 1, those the machine called normal or mild."
            " Unknown counts as wrong."
        ),
        _NOT_REFERABLE,
        _CALLED_LESS,
    ),
    _accuracy(
        "ppv",
        _("Positive predictive value"),
        _("Of the gradable visits the machine called referable, those finally graded referable."),
        _CALLED_REFERABLE & Q(final__gte=0),
        _REFERABLE,
    ),
    _accuracy(
        "npv",
        _("Negative predictive value"),
        _(
            "Of the gradable visits the machine called normal or mild, those finally graded ICDR 0"
            " or 1."
        ),
        _CALLED_LESS & Q(final__gte=0),
        _NOT_REFERABLE,
        thin=True,
    ),
    _accuracy(
        "not_normal",
        _("Referable not called normal"),
        _("Of the visits finally graded referable, those the machine did not call normal."),
        _REFERABLE,
        ~_CALLED_NORMAL,
        thin=True,
    ),
)

ANY_RETINOPATHY = (
    _accuracy(
        "any_sensitivity",
        _("Sensitivity, any retinopathy"),
        _(
            "Of the visits finally graded ICDR 1 or worse, those the machine called abnormal."
            " Unknown counts as wrong."
        ),
        Q(final__gte=1),
        _CALLED_ABNORMAL,
        thin=True,
    ),
    _accuracy(
        "any_specificity",
        _("Specificity, any retinopathy"),
        _(
            "Of the visits finally graded ICDR 0, those the machine called normal. Unknown counts"
            " as wrong."
        ),
        Q(final=0),
        _CALLED_NORMAL,
    ),
)

UNKNOWN_RATE = Measure(
    "unknown_rate",
    _("Unknown rate"),
    _("Of the visits analysed, those the machine could not judge or whose analysis failed."),
    "machine",
    _ANALYSED,
    _NO_ANSWER,
    meaning=_("Unknown"),
)
WORK_SAVED = Measure(
    "work_saved",
    _("Grading work saved"),
    _("Of the visits with a result, those the machine cleared without a grader."),
    "machine",
    Q(cleared__isnull=False),
    Q(cleared=True),
    meaning=_("Cleared"),
)
MISSES = Measure(
    "misses",
    _("Misses"),
    _("Visits that the machine called normal and that were finally graded referable."),
    "machine",
    _REFERABLE & _CALLED_NORMAL,
)

DRIFT = (
    Measure(
        "high_score",
        _("High scores"),
        _("Of the visits with a referable score, those whose highest was 0.4 or more."),
        "drift",
        Q(score__isnull=False),
        Q(score__gte=round(0.4 * BANDS)),
        meaning=_("High score"),
    ),
    Measure(
        "low_quality",
        _("Poor images"),
        _("Of the visits with a quality score, those whose worst required field was under 0.4."),
        "drift",
        Q(quality__isnull=False),
        Q(quality__lt=round(0.4 * BANDS)),
        meaning=_("Poor image"),
    ),
)
_SHIFT = _(
    "How far the spread of the scores has moved from the twelve months before the period, as the"
    " population stability index over five equal bands. It is marked from 0.1, if chance would"
    " give it less than once in a hundred."
)
SHIFTS = {
    "score": Measure("score_shift", _("Shift in referable score"), _SHIFT, "drift", DRIFT[0].among),
    "quality": Measure("quality_shift", _("Shift in quality"), _SHIFT, "drift", DRIFT[1].among),
}

VOLUME = Measure("volume", _("Grades"), _("Grades submitted in the period."), "pace", Q())
PACE = Measure(
    "pace",
    _("Median time"),
    _("From a case appearing to its grade being submitted, to the nearest five seconds."),
    "pace",
    Q(seconds__isnull=False),
)
KAPPA = Measure(
    "kappa",
    _("Kappa"),
    _(
        "Quadratic kappa of the worse eye's ICDR level against the final grade, where a colleague"
        " graded too and both found it gradable."
    ),
    "grader",
    Q(level__gte=0, final__gte=0),
    weighted=True,
)
GRADER_ACCURACY = (
    Measure(
        "grader_sensitivity",
        _("Sensitivity"),
        _(
            "Of their first and second grades that a colleague checked and that ended referable,"
            " those they called referable."
        ),
        "grader",
        _REFERABLE,
        Q(level__gte=2),
        weighted=True,
        thin=True,
    ),
    Measure(
        "grader_specificity",
        _("Specificity"),
        _(
            "Of their first and second grades that a colleague checked and that ended ICDR 0 or 1,"
            " those they called ICDR 0 or 1."
        ),
        "grader",
        _NOT_REFERABLE,
        Q(level__range=(0, 1)),
        weighted=True,
    ),
)

PHOTOGRAPHER = (
    Measure("visits", _("Visits"), _("Visits in the period."), "photographer", Q()),
    Measure(
        "photographer_ungradable",
        _("Ungradable"),
        _("Of their visits with a result, those with an eye not graded or not photographed."),
        "photographer",
        _DECIDED,
        Q(ungradable=True),
        meaning=_("Ungradable"),
    ),
    Measure(
        "retakes",
        _("Retakes"),
        _("Of their visits with photographs, those in which a field was photographed again."),
        "photographer",
        Q(retaken__isnull=False),
        Q(retaken=True),
        meaning=_("Retaken"),
    ),
)

GRADER = (VOLUME, PACE, KAPPA, *GRADER_ACCURACY)
MACHINE = (*VERDICTS, *REFERABLE, *ANY_RETINOPATHY, UNKNOWN_RATE, WORK_SAVED, MISSES)
MEASURES = {
    measure.key: measure
    for measure in (*PROGRAMME, *PEOPLE, *MACHINE, *DRIFT, *SHIFTS.values(), *GRADER, *PHOTOGRAPHER)
}
