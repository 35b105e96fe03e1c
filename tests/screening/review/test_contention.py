"""Real threads on real connections. With TEST_DATABASE_URL these run on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from screening.review import claims, grading
from screening.review.models import Grade, Slot
from tests.factories.review import FIELDS, analysed_visit, answer

pytestmark = pytest.mark.django_db(transaction=True)


def at_once(work, subjects):
    start = Barrier(len(subjects))

    def run(subject):
        try:
            connection.ensure_connection()
            start.wait()
            return work(subject)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(subjects)) as pool:
        return list(pool.map(run, subjects))


def test_twenty_graders_claiming_at_once_never_share_a_slot(make_user):
    graders = [make_user("ophthalmologist") for _ in range(20)]
    for _ in range(15):
        analysed_visit(fields=FIELDS[:1])
    for _ in range(3):
        Slot.objects.update(holder=None, expires_at=None)
        claimed = at_once(claims.claim_next, graders)
        told = [(slot.pk, grader.pk) for slot, grader in zip(claimed, graders, strict=True) if slot]
        assert sorted(told) == list(Slot.objects.order_by("pk").values_list("pk", "holder"))


def test_submits_that_race_make_one_grade_and_one_referral(ophthalmologist):
    visit = analysed_visit()
    slot = claims.claim_next(ophthalmologist)
    grades = at_once(lambda _: grading.submit(ophthalmologist, slot, answer(4)), range(4))
    assert set(grades) == {Grade.objects.get()}
    assert visit.referrals.count() == 1
