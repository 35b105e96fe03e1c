"""The machine's and the staff's figures, against answers worked out on paper."""

from datetime import timedelta
from unittest import mock

import numpy as np
import pytest
from django.utils import timezone
from scipy.stats import binomtest

from screening.reports import counting, intervals, tables
from screening.reports.intervals import Side
from screening.review.models import Grade
from screening.review.protocol import change_protocol
from tests.factories.intake import (
    AnalysisFactory,
    CameraFactory,
    PatientFactory,
    PhotographFactory,
    VisitFactory,
)
from tests.factories.reports import counted, figure, names_behind, select
from tests.factories.review import FIELDS, analysed_visit, grade_visit


@pytest.fixture
def one_field(db):
    change_protocol(None, fields_per_eye=1)


def visit(name="", **how):
    return analysed_visit(PatientFactory(given_name=name), fields=FIELDS[::2], **how)


def texts(table):
    return {line.label: [each.text for each in line.figures] for line in table.lines}


def test_accuracy_counts_each_graded_visit_for_those_it_stands_for(
    one_field, coordinator, ophthalmologist
):
    trusted, other = CameraFactory(name="Trusted"), CameraFactory(name="Other")
    with mock.patch("screening.review.autonomy.is_granted", lambda key, model: key == trusted.pk):
        for machine, icdr in [(2, 2), (2, 2), (3, 2), (2, 0), (1, 1)]:
            grade_visit(
                visit(camera=trusted, verdict="abnormal", dr_grade=machine), ophthalmologist, icdr
            )
        # A tenth of clearable visits is graded: one of these two is a miss. Four are cleared.
        grade_visit(visit("M", camera=trusted, draw=0.05), ophthalmologist, 2)
        grade_visit(visit(camera=trusted, draw=0.05), ophthalmologist, 0)
        for _ in range(4):
            visit(camera=trusted, draw=0.2)
        grade_visit(visit(camera=other, verdict="unknown"), ophthalmologist, 2)
        grade_visit(visit(camera=other, verdict="unknown"), ophthalmologist, 0)
        grade_visit(visit(camera=other, verdict="unknown"), ophthalmologist, ungradable=True)
        grade_visit(visit(camera=other, verdict="abnormal", sampled=True), ophthalmologist, 2)
        visit(camera=other)
    counting.count_everyone()
    everyone = select(coordinator)

    on_trusted = everyone.within(camera=trusted.pk)
    expected = {
        "sensitivity": 3 / 13,
        "specificity": 11 / 12,
        "ppv": 3 / 4,
        "npv": 11 / 21,
        "not_normal": 3 / 13,
        "any_sensitivity": 4 / 14,
        "any_specificity": 10 / 11,
        "unknown_rate": 0,
        "work_saved": 4 / 11,
    }
    assert {key: figure(key, on_trusted).value for key in expected} == pytest.approx(expected)
    assert counted("sensitivity", on_trusted) == (3, 4)
    assert names_behind("misses", everyone) == "M"

    on_other = everyone.within(camera=other.pk)
    expected = {"sensitivity": 1 / 2, "specificity": 0, "not_normal": 1, "unknown_rate": 3 / 5}
    assert {key: figure(key, on_other).value for key in expected} == pytest.approx(expected)
    assert [figure(key, everyone).total for key in ("normal", "abnormal", "unknown")] == [7, 6, 3]
    # In the blind sample, the catch was drawn one time in four and the miss one time in ten.
    assert figure("sensitivity", select(coordinator, blind=True)).value == pytest.approx(4 / 14)
    assert list(texts(tables.machine(everyone)[0])) == ["All", "Other", "Trusted"]


def test_a_grader_is_measured_only_where_a_colleague_checked(one_field, coordinator, make_user):
    change_protocol(None, arrangement="double")
    ann, bob, cat = (make_user("ophthalmologist", name) for name in ("ann", "bob", "cat"))
    for grades in [(2, 2), (3, 3), (1, 2, 2), (2, 1, 1), (1, 1), (0, 0), (0,), (2,)]:
        graded = visit()
        for grader, icdr in zip((ann, bob, cat), grades, strict=False):
            grade_visit(graded, grader, icdr, regraded=grades == (0, 0))
    for seconds, grade in zip([9, 11, 14, 21, 33, 40, 44, 900], ann.grades.all(), strict=True):
        Grade.objects.filter(pk=grade.pk).update(seconds=seconds)
    counting.count_everyone()

    # Ann against the final grade: (2,2) (3,3) (1,2) (2,1) (1,1), and (0,0) for ten. Her levels and
    # the final ones both sum to 9 and their squares to 19, so chance disagreement is
    # (19 + 19 - 2 × 81 / 15) / 15 = 27.2 / 15, against 2 / 15 seen: kappa is 1 - 2 / 27.2.
    assert texts(tables.graders(select(coordinator))) == {
        "Ann": ["8", "20 s", "0.93", "66.7%", "91.7%"],
        "Bob": ["6", "–", "1.00", "100.0%", "100.0%"],
        "Cat": ["2", "–", "–", "–", "–"],
    }


def test_a_retake_is_a_second_picture_of_a_field(one_field, coordinator, uploader, ophthalmologist):
    for likenesses, ungradable in [
        (["0" * 64, "f" * 64], True),
        (["0" * 64] * 2, False),
        ([], False),
    ]:
        sitting = VisitFactory(photographer=uploader)
        for likeness in likenesses:
            # No field is stated, so the machine's word for it must be used.
            AnalysisFactory(
                photograph=PhotographFactory(visit=sitting, likeness=likeness, field="")
            )
        analysed_visit(visit=sitting, fields=FIELDS[2:3] if likenesses else FIELDS)
        grade_visit(sitting, ophthalmologist, ungradable=ungradable)
    counting.count_everyone()
    assert texts(tables.photographers(select(coordinator))) == {"Uploader": ["3", "33.3%", "33.3%"]}


def test_drift_marks_the_camera_whose_pictures_got_worse(coordinator):
    steady, failing = CameraFactory(name="Steady"), CameraFactory(name="Failing")
    today = timezone.localdate()
    for camera in (steady, failing):
        for day in [today - timedelta(70), today] * 6:
            quality = 0.3 if (camera, day) == (failing, today) else 0.9
            sitting = VisitFactory(date=day)
            analysed_visit(visit=sitting, camera=camera, fields=FIELDS[:1], quality_score=quality)
    counting.count_everyone()
    table = tables.drift(select(coordinator, f"{today:%Y-%m}"))
    # Each side has 6.5 in one band and 0.5 in the other: 2 × (6 / 7) × ln 13 = 4.40.
    assert texts(table) == {
        "Failing": ["0.0%", "100.0%", "0.00", "4.40"],
        "Steady": ["0.0%", "0.0%", "0.00", "0.00"],
    }
    assert [bool(line.figures[-1].verdict) for line in table.lines] == [True, False]


@pytest.mark.parametrize(("met", "unmet"), [(0, 5), (5, 0), (1, 1), (7, 4), (970, 30)])
def test_equal_weights_give_the_exact_binomial_interval(met, unmet):
    exact = binomtest(met, met + unmet).proportion_ci()
    for weight in (1, 4):
        found = intervals.share(*(Side(n, n * weight, n * weight**2) for n in (met, unmet)))
        assert (found.low, found.high) == pytest.approx((exact.low, exact.high))


def test_the_interval_holds_when_misses_are_seen_one_time_in_ten():
    """About one miss is expected in the sample, so often none is seen."""
    random, truth, covered = np.random.default_rng(0), 0.9, 0
    for caught in random.binomial(100, truth, 1000):
        seen = random.binomial(100 - caught, 0.1)
        found = intervals.share(
            Side.plain(caught), Side(seen, 10 * seen, 100 * seen), unseen_weight=10
        )
        covered += found.low <= truth <= found.high
    assert covered >= 950
