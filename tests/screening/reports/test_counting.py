"""The sums follow the records, however those change."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from screening.audit.log import record, record_many
from screening.patients.models import Patient
from screening.patients.register.merging import merge, undo_merge
from screening.patients.services import add_patient
from screening.reports import counting
from screening.reports.models import Fact, Tally
from screening.reports.periods import Period, first_day, month_of
from tests.factories.intake import PatientFactory
from tests.factories.reports import catch_up, counted, figure, select
from tests.factories.review import analysed_visit, correct_visit, grade_visit


def people(user):
    return [figure(key, select(user)).total for key in ("screened", "unscreened")]


def register(user, identifier):
    return add_patient(user, identifier=identifier, family_name="A", date_of_birth=date(1960, 1, 1))


def test_a_correction_moves_a_visit_and_counting_again_changes_nothing(
    coordinator, ophthalmologist
):
    visit = analysed_visit(verdict="abnormal")
    grade_visit(visit, ophthalmologist, 2)
    assert counting.freshen()
    assert counted("ppv", select(coordinator)) == (1, 1)
    correct_visit(visit, ophthalmologist, 0)
    catch_up()
    assert counted("ppv", select(coordinator)) == (0, 1)
    assert counted("routine_seen", select(coordinator)) == (0, 0)
    before = list(Fact.objects.values()), list(Tally.objects.values())
    counting.count_everyone()
    assert (list(Fact.objects.values()), list(Tally.objects.values())) == before


def test_merged_records_count_as_one_person(coordinator):
    kept, retired = register(coordinator, "1"), register(coordinator, "2")
    analysed_visit(retired)
    merged = merge(kept, retired, by=coordinator)
    catch_up()
    assert people(coordinator) == [1, 0]
    undo_merge(merged, by=coordinator)
    catch_up()
    assert people(coordinator) == [1, 1]


def test_an_erased_person_leaves_no_fact(coordinator):
    key = register(coordinator, "1").pk
    catch_up()
    Fact.objects.update(since=date(2020, 1, 1))
    Patient.objects.filter(pk=key).delete()
    record(coordinator, "patient.erased", patient=key)
    catch_up()
    assert people(coordinator) == [0, 0]
    assert not Fact.objects.exists()


def test_the_walk_finds_a_change_that_the_log_missed(coordinator):
    PatientFactory(pk=3)
    catch_up()
    assert people(coordinator) == [0, 0]
    counting.walk_register()
    assert people(coordinator) == [0, 1]


def test_a_page_does_not_wait_for_a_large_import(coordinator, client_for):
    record_many(
        None, "patient.imported", Patient.objects.bulk_create(PatientFactory.build_batch(450))
    )
    assert "still being counted" in client_for(coordinator).get("/statistics/").text
    catch_up()
    assert "still being counted" not in client_for(coordinator).get("/statistics/").text
    assert people(coordinator) == [0, 450]


@given(st.dates(date(2001, 1, 1), date(2998, 1, 1)))
def test_a_period_holds_its_day_and_is_found_by_its_key(day):
    month = month_of(day)
    assert first_day(month) == day.replace(day=1)
    for period in (Period(month, month), Period.quarter(month), Period.year_to(month)):
        assert period.start <= day <= period.end
        assert Period.parse(period.key) == period


@pytest.mark.parametrize("key", ["", "26", "2026-Q5", "2026-13", "2026-Q1-year", "٢٠٢٦", "2026\n"])
def test_other_keys_are_refused(key):
    with pytest.raises(ValueError):
        Period.parse(key)
