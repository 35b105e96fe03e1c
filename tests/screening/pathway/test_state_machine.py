"""Whatever happens, in whatever order, nobody is lost."""

import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import transaction
from django.db.models import Count
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from screening.accounts.models import Role
from screening.followup.models import Obligation, Outcome, Referral
from screening.followup.pathway import referrals, slit_lamp
from screening.imaging.models import Photograph
from screening.patients.models import Patient, Visit
from screening.patients.register.status import set_status
from screening.patients.services import open_visit
from screening.processing import filing
from screening.review import autonomy, claims, grading, sending_back
from screening.review.errors import Refused
from screening.review.models import AutonomyChange, Case, Grade, Slot
from screening.review.protocol import change_protocol
from tests.factories.intake import AnalysisFactory, CameraFactory, PatientFactory, PhotographFactory
from tests.factories.review import MODEL, analysed_visit, answer, changed

pytestmark = pytest.mark.pathway

WHICH = st.integers(0, 5)
DRAWS = st.sampled_from([0.999, 0.0])
RESULTS = st.sampled_from(
    [{}, {"verdict": "abnormal"}, {"verdict": "abnormal", "dr_grade": 4}, {"verdict": "unknown"}]
)
ANSWERS = st.sampled_from(
    [*map(answer, (4, 0, 2, 1, 3)), answer(ungradable=True), answer(signs=["stable_treated"])]
)


def pick(rows, which):
    rows = list(rows.order_by("pk") if hasattr(rows, "order_by") else rows)
    return rows[which % len(rows)] if rows else None


class Programme(RuleBasedStateMachine):
    """Each run is one transaction, rolled back at its end. A refusal is a legal answer."""

    def __init__(self, graders, coordinator):
        super().__init__()
        self.graders, self.coordinator = graders, coordinator
        self.travel = time_machine.travel(datetime(2027, 3, 1, 9, tzinfo=UTC), tick=False)
        self.clock = self.travel.start()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.on_screen, self.sent = [], set()

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)
        self.travel.stop()

    @initialize(
        arrangement=st.sampled_from(["single", "double"]), autonomous=st.booleans(), result=RESULTS
    )
    def start(self, arrangement, autonomous, result):
        change_protocol(None, arrangement=arrangement, regrade_share=0.0)
        self.camera = CameraFactory()
        PatientFactory.create_batch(2, due_on=timezone.localdate())
        if autonomous:
            AutonomyChange.objects.create(camera=self.camera, model_version=MODEL, granted=True)
        self.screen(0, result, 0.999)

    def _visit(self, who):
        return open_visit(None, pick(Patient.objects.all(), who))

    @rule(who=WHICH, result=RESULTS, draw=DRAWS)
    def screen(self, who, result, draw):
        analysed_visit(visit=self._visit(who), camera=self.camera, draw=draw, **result)

    @rule(which=WHICH, late=st.booleans(), eye=st.sampled_from("RL"), draw=DRAWS)
    def upload(self, which, late, eye, draw):
        visit = pick(Visit.objects.all(), which) if late else self._visit(which)
        PhotographFactory(visit=visit, eye=eye, camera=self.camera)
        changed(visit, draw)

    @rule(result=st.none() | RESULTS)
    def analyse_or_fail(self, result):
        for photograph in Photograph.objects.filter(state="queued"):
            if result is None:
                Photograph.objects.filter(pk=photograph.pk).update(state="failed")
            else:
                AnalysisFactory(photograph=photograph, **result)
            changed(photograph.visit)

    @rule(which=WHICH, held=st.booleans())
    def hold_or_release(self, which, held):
        visit = pick(Visit.objects.all(), which)
        visit.photographs.update(held=held)
        changed(visit)

    @rule(which=WHICH)
    def set_photographs_aside(self, which):
        for photograph in pick(Visit.objects.all(), which).photographs.current():
            filing.set_aside(self.coordinator, photograph, "Someone else")

    @rule(who=WHICH)
    def claim(self, who):
        grader = pick(self.graders, who)
        if slot := claims.claim_next(grader):
            self.on_screen.append((grader, slot))

    @rule(which=WHICH, given=st.none() | ANSWERS)
    def submit_or_hand_back_however_late(self, which, given):
        if screen := pick(self.on_screen, which):
            with suppress(Refused):
                grading.submit(*screen, given) if given else claims.hand_back(*screen)

    @rule(answers=st.lists(ANSWERS, min_size=1, max_size=3))
    def grade(self, answers):
        for grader, given in zip(self.graders, answers, strict=False):
            if slot := claims.claim_next(grader):
                grading.submit(grader, slot, given)

    @rule(which=WHICH, who=WHICH, given=ANSWERS)
    def correct(self, which, who, given):
        with suppress(Refused):
            grading.correct(pick(self.graders, who), pick(Case.objects.all(), which), given, "Why")

    @rule(which=WHICH, steps=st.integers(1, 4), discharged=st.booleans())
    def follow_referral(self, which, steps, discharged):
        referral = pick(Referral.objects.open(), which)
        while referral and steps and not referral.closed_at:
            if following := referrals.NEXT_STATES.get(referral.state):
                referrals.advance(self.coordinator, referral, pick(following, which))
                self.sent.add(referral.pk)
            else:
                referrals.record_feedback(self.coordinator, referral, discharged=discharged)
            steps -= 1

    @rule(which=WHICH, decide=st.sampled_from([referrals.withdraw, referrals.keep]))
    def decide_on_referral(self, which, decide):
        if referral := pick(Referral.objects.open(), which):
            decide(self.graders[0], referral, "Why")

    @rule(given=ANSWERS)
    def examine(self, given):
        for owed in Obligation.objects.open().filter(kind="slit_lamp"):
            slit_lamp.record(self.graders[0], owed.visit, given)

    @rule()
    def send_back(self):
        sending_back.send_back(self.coordinator, self.camera, timezone.localdate() - timedelta(99))

    @rule(who=WHICH, status=st.sampled_from(["eligible", "moved", "died"]))
    def change_status(self, who, status):
        set_status(pick(Patient.objects.all(), who), status, reason="Told", by=self.coordinator)

    @rule(wait=st.sampled_from([claims.LEASE, timedelta(1), timedelta(15), timedelta(370)]))
    def let_time_pass(self, wait):
        self.clock.shift(wait)
        autonomy.watch()

    @invariant()
    def each_obligation_has_one_owner_and_a_deadline(self):
        owed = list(Obligation.objects.open())
        assert all(each.owner in Role and each.due_on for each in owed)
        assert len({(each.visit_id, each.referral_id, each.kind) for each in owed}) == len(owed)

    @invariant()
    def each_person_has_an_obligation_a_due_date_or_an_exit(self):
        for person in Patient.objects.exclude(status__in=["moved", "died"]):
            called = person.status == "eligible" and person.due_on
            assert called or person.obligations.open().exists()

    @invariant()
    def each_visit_is_being_graded_or_has_one_result(self):
        for case in Case.objects.exclude(state="empty"):
            results = Outcome.objects.current().screening().filter(visit=case.visit_id).count()
            owed = Obligation.objects.open().filter(visit=case.visit_id, kind="grade").count()
            assert (results, owed) == ((1, 0) if case.state == "final" else (0, 1))
            slots = Slot.objects.filter(case=case, closed_at=None, ready=True)
            assert slots.count() == (case.state == "open")

    @invariant()
    def each_referral_called_for_is_raised_and_followed(self):
        living = Referral.objects.open().exclude(patient__status="died")
        assert all(referral.obligations.open().exists() for referral in living)
        for case in Case.objects.filter(final_grade__action__in=["urgent", "routine"]):
            raised = case.visit.referrals
            assert raised.open().exists() or raised.filter(grade__round=case.round).exists()

    @invariant()
    def only_a_clinician_withdraws_a_sent_referral(self):
        for referral in Referral.objects.filter(pk__in=self.sent, state="withdrawn"):
            assert referral.steps.last().by in self.graders

    @invariant()
    def nobody_grades_their_own_work(self):
        counts = Grade.objects.values("case", "round", "grader").annotate(times=Count("pk"))
        assert not counts.filter(times__gt=1).exists()


def test_nobody_is_lost(make_user, coordinator):
    graders = [make_user("ophthalmologist") for _ in range(3)]
    run_state_machine_as_test(
        lambda: Programme(graders, coordinator),
        settings=settings(
            max_examples=int(os.environ.get("PATHWAY_EXAMPLES", 12)),
            stateful_step_count=25,
            suppress_health_check=list(HealthCheck),
        ),
    )
