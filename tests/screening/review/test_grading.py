from datetime import timedelta

import pytest
from django.utils import timezone

from screening.protocols.outcomes import Action, Plan
from screening.review import claims, grading
from screening.review.errors import Refused, Stale
from screening.review.models import Grade, Slot
from screening.review.protocol import change_protocol
from tests.factories.intake import HoldFactory, PatientFactory, PhotographFactory, VisitFactory
from tests.factories.review import (
    FIELDS,
    analysed_visit,
    answer,
    case_of,
    changed,
    correct_visit,
    grade_visit,
)


@pytest.fixture
def graders(make_user):
    return [make_user("ophthalmologist") for _ in range(3)]


@pytest.fixture
def double(db):
    change_protocol(None, arrangement="double")


def offered(grader):
    return [slot.case.visit for slot in claims.gradable_by(grader)]


def days_ago(days):
    return timezone.localdate() - timedelta(days)


def test_the_queue_runs_from_proliferative_to_normal(ophthalmologist):
    normal = analysed_visit()
    unknown = analysed_visit(verdict="unknown")
    failed = PhotographFactory(state="failed").visit
    changed(failed)
    referable = analysed_visit(verdict="abnormal")
    new_vessels = analysed_visit(verdict="unknown", proliferative_score=0.97)
    assert offered(ophthalmologist) == [new_vessels, referable, unknown, failed, normal]


def test_the_likeliest_proliferative_visit_leads_the_urgent_ones(ophthalmologist):
    doubtful = analysed_visit(verdict="abnormal", proliferative_score=0.2)
    overtakes = analysed_visit(fields=FIELDS[:2], verdict="abnormal", proliferative_score=0.1)
    plain = analysed_visit(verdict="abnormal", dr_grade=4, proliferative_score=0.8)
    assert offered(ophthalmologist) == [plain, doubtful, overtakes]
    analysed_visit(visit=overtakes, fields=FIELDS[2:], verdict="abnormal", proliferative_score=0.9)
    assert claims.claim_next(ophthalmologist, loaded=case_of(plain).slots.get().pk).case == case_of(
        overtakes
    )


def test_sampled_normals_mix_with_flagged_cases_but_never_delay_an_urgent_one(ophthalmologist):
    first = analysed_visit(verdict="abnormal")
    sampled = analysed_visit(sampled=True)
    last = analysed_visit(verdict="abnormal")
    urgent = analysed_visit(verdict="abnormal", dr_grade=4, sampled=True)
    assert offered(ophthalmologist) == [urgent, first, sampled, last]
    assert case_of(sampled).probability == 0.25


def test_a_blind_visit_at_the_front_need_not_be_urgent_and_delays_none_that_is(ophthalmologist):
    referable = analysed_visit(verdict="abnormal")
    blind = [analysed_visit(draw=(step + 0.5) / 40) for step in range(10)]
    urgent = analysed_visit(verdict="abnormal", proliferative_score=0.5, sampled=True)
    decoys = blind[8:]
    assert offered(ophthalmologist) == [decoys[0], urgent, decoys[1], referable, *blind[:8]]
    loaded = claims.claim_case(ophthalmologist, case_of(decoys[0])).pk
    for visit in (urgent, *decoys, referable):
        assert claims.claim_next(ophthalmologist, loaded=loaded).case.visit == visit
        grade_visit(visit, ophthalmologist)


def test_a_visit_waits_for_its_analyses_and_holds_unless_it_is_urgent(ophthalmologist):
    pending, held = analysed_visit(), analysed_visit()
    urgent = analysed_visit(verdict="abnormal", dr_grade=4)
    PhotographFactory(visit=pending)
    for visit in (held, urgent):
        HoldFactory(photograph=visit.photographs.first())
    for visit in (pending, held, urgent):
        changed(visit)
    assert offered(ophthalmologist) == [urgent]
    grade_visit(urgent, ophthalmologist, 4)
    assert urgent.referrals.get().urgency == "urgent"
    assert not urgent.outcomes.exists()


def test_graders_are_offered_only_their_own_sites(ophthalmologist, make_user, other_site):
    visit = analysed_visit(PatientFactory(site=other_site))
    assert (
        claims.claim_next(make_user("ophthalmologist", sites=[ophthalmologist.home_site])) is None
    )
    assert claims.claim_next(make_user("ophthalmologist", sites=[other_site])).case.visit == visit


def test_a_claim_expires_and_the_late_grader_is_refused(graders, time_machine):
    analysed_visit()
    slot = claims.claim_next(graders[0])
    assert claims.claim_next(graders[1]) is None
    time_machine.move_to(timezone.now() + claims.LEASE)
    assert claims.claim_next(graders[1]) == slot
    with pytest.raises(Stale):
        grading.submit(graders[0], slot, answer())
    assert not Grade.objects.exists()


def test_an_urgent_case_loaded_ahead_stays_free(graders):
    analysed_visit()
    on_screen = claims.claim_next(graders[0])
    analysed_visit(verdict="abnormal", dr_grade=4)
    ahead = claims.claim_next(graders[0], after=[on_screen.pk])
    assert claims.claim_next(graders[1]) == ahead


def test_a_double_submit_makes_one_grade_and_a_different_one_is_refused(ophthalmologist):
    visit = analysed_visit()
    slot = claims.claim_next(ophthalmologist)
    assert len({grading.submit(ophthalmologist, slot, answer(2)) for _ in range(2)}) == 1
    with pytest.raises(Stale):
        grading.submit(ophthalmologist, slot, answer(0))
    assert (Grade.objects.count(), visit.referrals.count()) == (1, 1)


def test_a_photograph_that_arrives_during_grading_must_be_seen(ophthalmologist):
    visit = analysed_visit(fields=FIELDS[:3])
    slot, shown = claims.claim_next(ophthalmologist), case_of(visit).fingerprint
    analysed_visit(visit=visit, fields=FIELDS[3:])
    with pytest.raises(Stale, match="changed"):
        grading.submit(ophthalmologist, slot, answer(fingerprint=shown))


@pytest.mark.parametrize(
    ("reason", "action"),
    [("", "slit_lamp"), ("declined", "slit_lamp"), ("absent", "recall")],
)
def test_only_an_eye_without_sight_is_excused(ophthalmologist, reason, action):
    visit = analysed_visit(visit=VisitFactory(left_not_photographed=reason), fields=FIELDS[:2])
    assert grade_visit(visit, ophthalmologist).action == action


def test_an_override_needs_a_reason_and_cannot_dismiss_an_unseen_eye(ophthalmologist):
    visit, watch = analysed_visit(), Plan(Action.SURVEILLANCE, months=3)
    with pytest.raises(Refused, match="Say why"):
        grade_visit(visit, ophthalmologist, 2, override=watch)
    with pytest.raises(Refused, match="not seen"):
        grade_visit(visit, ophthalmologist, ungradable=True, override=watch, override_reason="x")
    grade = grade_visit(visit, ophthalmologist, 2, override=watch, override_reason="One blot")
    assert (grade.derived_action, grade.plan) == ("routine", watch)


def test_two_clear_screens_a_year_apart_give_24_months(ophthalmologist):
    person = PatientFactory()
    visits = [VisitFactory(patient=person, date=days_ago(days)) for days in (400, 370, 0)]
    months = [grade_visit(analysed_visit(visit=each), ophthalmologist).months for each in visits]
    assert months == [12, 12, 24]


def test_a_normal_first_grade_stands_unless_drawn_again(double, graders):
    stands, drawn = analysed_visit(), analysed_visit()
    grade_visit(stands, graders[0])
    grade_visit(drawn, graders[0], regraded=True)
    assert (offered(graders[0]), offered(graders[1])) == ([], [drawn])


def test_agreement_is_final_and_disagreement_goes_to_a_third_grader(double, graders):
    agreed, disputed = analysed_visit(), analysed_visit()
    for grader, level in zip(graders, (1, 2), strict=False):
        grade_visit(agreed, grader, 1)
        grade_visit(disputed, grader, level)
    assert case_of(agreed).state == "final"
    assert [offered(grader) for grader in graders] == [[], [], [disputed]]
    assert not disputed.outcomes.exists()
    with pytest.raises(Stale):
        claims.renew(graders[0], Slot.objects.get(closed_at=None))
    assert grade_visit(disputed, graders[2], 3) == case_of(disputed).final_grade
    assert disputed.outcomes.get().days == 28


def test_going_back_to_one_grader_strands_no_case(double, graders):
    visit = analysed_visit()
    grade = grade_visit(visit, graders[0], 2)
    change_protocol(None, arrangement="single")
    assert case_of(visit).final_grade == grade


def test_a_correction_keeps_the_history(ophthalmologist):
    visit = analysed_visit()
    first = grade_visit(visit, ophthalmologist)
    with pytest.raises(Refused, match="Say why"):
        grading.correct(ophthalmologist, case_of(visit), answer(2), " ")
    second = correct_visit(visit, ophthalmologist, 2)
    assert list(case_of(visit).grades.order_by("pk")) == [first, second]
    assert visit.outcomes.current().get().amends.grade == first


def test_a_case_handed_back_or_passed_on_goes_to_someone_else(graders):
    analysed_visit()
    slot = claims.claim_next(graders[0])
    claims.hand_back(graders[0], slot)
    assert claims.claim_next(graders[0]) is None
    claims.ask_colleague(graders[1], claims.claim_next(graders[1]), graders[2], "IRMA?")
    assert [claims.claim_next(grader) for grader in graders] == [None, None, slot]
