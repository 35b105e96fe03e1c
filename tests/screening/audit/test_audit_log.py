from datetime import date, timedelta

import pytest
import time_machine
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from screening.audit import chain, guard
from screening.audit.log import record, record_look, record_looks, record_many
from screening.audit.models import Entry


@pytest.fixture
def sealed(db):
    for number in range(1, 6):
        record(None, "thing.done", patient=number, on=date(2026, 1, number), big=1e22, zero=-0.0)
    chain.seal()
    return Entry.objects.order_by("position")


def test_an_honest_log_has_no_faults(sealed):
    record_many(None, "thing.imported", range(3), note="ñ")
    assert list(chain.faults()) == []
    chain.seal()
    assert list(sealed.values_list("position", flat=True)) == list(range(1, 9))
    assert list(chain.faults()) == []


@pytest.mark.parametrize(
    "change", [{"action": "other"}, {"patient_pk": 9}, {"detail": {}}, {"is_look": True}]
)
def test_an_edit_shows(sealed, change):
    sealed.filter(position=3).update(**change)
    assert ["altered" in fault for fault in chain.faults()] == [True]


def test_a_removal_shows(sealed):
    sealed.filter(position__in=[2, 3]).delete()
    assert list(chain.faults()) == ["Audit entries at positions 2 to 3 were removed."]


def test_a_removal_shows_after_the_gap_is_closed(sealed):
    sealed.filter(position=4).delete()
    sealed.filter(position=5).update(position=4)
    assert any("out of place" in fault for fault in chain.faults())


def test_a_log_cut_short_shows_even_after_it_grows_again(sealed):
    sealed.filter(position__gt=3).delete()
    record_many(None, "thing.done", range(5))
    chain.seal()
    assert list(chain.faults()) == ["The audit log once reached position 5, and no longer does."]


def test_entries_signed_with_an_earlier_key_still_check(sealed, settings):
    old, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    assert list(chain.faults())
    settings.SECRET_KEY_FALLBACKS = [old]
    assert list(chain.faults()) == []


def test_the_database_refuses_changes_but_allows_sealing(db):
    guard.install(connection)
    record(None, "thing.done")
    chain.seal()
    entries = Entry.objects.filter(position=1)
    for attempt in (
        entries.delete,
        lambda: entries.update(action="other"),
        lambda: entries.update(position=2),
    ):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            attempt()


def test_repeated_looks_count_once_for_five_minutes(uploader):
    for patient in (1, 1, 2):
        record_look(uploader, "patient.viewed", patient=patient)
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        record_look(uploader, "patient.viewed", patient=1)
    looks = Entry.objects.filter(is_look=True).order_by("pk")
    assert [look.patient_pk for look in looks] == [1, 2, 1]


def test_a_list_seen_again_adds_only_its_new_people(coordinator, admin, django_assert_num_queries):
    record_looks(coordinator, "list.viewed", [1, 2, 2])
    with django_assert_num_queries(1):
        record_looks(coordinator, "list.viewed", [1, 2])
    record_looks(coordinator, "list.viewed", [2, 3])
    record_looks(admin, "list.viewed", [1])
    looks = Entry.objects.filter(is_look=True).order_by("pk").values_list("user", "patient_pk")
    assert list(looks) == [*((coordinator.pk, pk) for pk in (1, 2, 3)), (admin.pk, 1)]
