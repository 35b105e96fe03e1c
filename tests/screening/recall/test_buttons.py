"""The buttons and forms that the journey in the browser does not press."""

import pytest
from django.urls import reverse

from screening.followup.failsafe.desk import sheets
from screening.followup.letters.wording import wording_for
from screening.followup.models import Clinic, Hospital, Letter, RecallRules
from screening.followup.recall.invitations import invite
from screening.patients.models import Absence
from tests.factories.register import in_days, lists_of, person, slots


@pytest.fixture
def client(coordinator, client_for):
    return client_for(coordinator)


def test_booking_moving_and_cancelling(client, other_site):
    patient, free = person(), slots()
    url = f"/recall/people/{patient.pk}/book/"
    assert client.post(url, {"slot": slots(site=other_site)[0].pk}).status_code == 404
    for slot in free[:2]:
        client.post(url, {"slot": slot.pk})
    cancel = f"/recall/appointments/{patient.appointments.latest('pk').pk}/cancel/"
    assert client.post(cancel, {"next": "//elsewhere.example/"}).url == "/today/"
    assert [row.state for row in patient.appointments.order_by("pk")] == ["moved", "cancelled"]
    assert "already been dealt with" in client.post(cancel, follow=True).text


def test_weekly_clinics_an_extra_slot_and_a_cancellation(client):
    details = {"place": "Van", "kind": "routine", "day": in_days(1), "count": 2, "minutes": 20}
    url = "/recall/clinics/add/"
    assert "past midnight" in client.post(url, {**details, "first": "23:50", "weeks": 2}).text
    client.post(url, {**details, "first": "09:00", "weeks": 2})
    first, second = Clinic.objects.order_by("day")
    client.post(f"/recall/clinics/{first.pk}/", {"at": "12:00"})
    client.post(f"/recall/clinics/{second.pk}/cancel/")
    assert [
        (row.day, row.slots.count(), row.cancelled) for row in Clinic.objects.order_by("day")
    ] == [
        (in_days(1), 3, False),
        (in_days(8), 2, True),
    ]


def test_a_returned_letter_goes_again_to_the_new_address(client, coordinator):
    patient = person()
    letter = invite(patient).letters.get()
    for action in ("posted", "returned"):
        client.post(f"/letters/{letter.pk}/do/{action}/")
    assert "returned" in lists_of(coordinator, patient)
    patient.address = "9 New Road"
    patient.save()
    client.post(f"/letters/{letter.pk}/do/again/")
    client.post(f"/letters/{letter.pk + 1}/do/told/")
    sent = Letter.objects.order_by("pk")
    assert [(row.channel, row.sent_to.splitlines()[1]) for row in sent] == [
        ("post", "1 High Street"),
        ("hand", "9 New Road"),
    ]
    assert lists_of(coordinator, patient) == {"unanswered"}


def test_settings_and_wording(client, site, coordinator):
    timings = {"invite_ahead_days": 30, "notice_days": 3, "reminder_days": 0, "return_months": 6}
    client.post("/recall/settings/", timings)
    client.post(f"/recall/settings/hospital/{site.pk}/", {"name": "Eye Infirmary"})
    client.post("/desk/lists/returned/settings/", {"days": 3, "owner": coordinator.pk})
    assert (RecallRules.current().return_months, Hospital.objects.get().site) == (6, site)
    assert sheets(coordinator)["returned"].days == 3
    client.post("/letters/wording/reminder/", {"subject": "Soon", "body": "Hi\r\n\r\n{booking}"})
    assert wording_for("reminder", "English")[:2] == ("Soon", "Hi\n\n{booking}")
    client.post("/letters/wording/reminder/", {"restore": "1"})
    assert wording_for("reminder", "").subject.startswith("Reminder of")


def test_someone_missing_from_a_list_can_stay(client, coordinator):
    patient = person(due_on=in_days(100))
    absence = Absence.objects.create(patient=patient, noticed_on=in_days(0))
    assert lists_of(coordinator, patient) == {"absent"}
    client.post(f"/patients/absences/{absence.pk}/stays/")
    assert lists_of(coordinator, patient) == set()


def test_a_hospital_can_be_changed_once_it_is_named(client_for, coordinator, site):
    client, url = client_for(coordinator), reverse("followup:hospital", args=[site.pk])
    client.post(url, {"name": "Eye Infirmary", "address": "1 Hill Road"})
    assert "1 Hill Road" in client.get(url).text
    client.post(url, {"name": "Royal Infirmary", "address": "1 Hill Road"})
    assert "Royal Infirmary" in client.get(reverse("followup:rules")).text
