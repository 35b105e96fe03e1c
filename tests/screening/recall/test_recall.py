from datetime import date, timedelta

import pytest
from django.core.exceptions import ValidationError

from screening.followup.letters.posting import hand_over
from screening.followup.models import Slot
from screening.followup.pathway import slit_lamp
from screening.followup.recall import appointments, invitations
from screening.followup.recall.clinics import cancel_clinic
from screening.followup.recall.due import to_invite
from screening.followup.recall.pregnancy import next_screen
from screening.patients.register.status import set_status
from tests.factories.intake import VisitFactory
from tests.factories.register import in_days, last_event, person, slots
from tests.factories.review import analysed_visit, answer, changed, grade_visit


def waiting(patient):
    return list(patient.letters.all().unsent().order_by("pk").values_list("kind", flat=True))


def due(patient):
    patient.refresh_from_db()
    return patient.due_on


def test_only_the_eligible_who_are_nearly_due_are_to_be_invited():
    wanted = [person(due_on=in_days(-400)), person(due_on=in_days(42))]
    person(due_on=in_days(43))
    for status in ("suspended", "excluded", "moved", "died"):
        person(status=status)
    invitations.invite(person())
    analysed_visit(person())
    assert list(to_invite(in_days(0)).order_by("pk")) == wanted


def test_inviting_many_fills_slots_with_notice_longest_due_first(coordinator, client_for):
    slots(days=6)
    free = slots(days=7, count=2)
    last, second, first = (person(due_on=in_days(-days)) for days in (1, 2, 3))
    client = client_for(coordinator)
    event = last_event(client.post("/recall/", {"count": 10, "offer": "any"}))
    assert [one.appointments.get().slot for one in (first, second)] == free
    assert list(to_invite(in_days(0))) == [last]
    assert "2 people were invited. The others are still listed" in client.get(event["url"]).text


def test_a_slot_holds_one_person_and_a_failed_move_keeps_the_appointment():
    one, other, free = person(), person(), slots()
    appointments.book(one, free[0])
    kept = appointments.book(other, free[1])
    with pytest.raises(ValidationError, match="just been taken"):
        appointments.book(other, free[0])
    assert other.appointments.all().booked().get() == kept
    appointments.book(other, free[2])
    assert list(Slot.objects.free()) == [free[1]]
    assert waiting(other) == ["appointment"]


def test_two_missed_offers_tell_the_doctor_and_return_in_a_year(days_pass):
    patient = person(doctor_name="Dr Ito")
    appointment = invitations.invite(patient, slot=slots()[0]).appointments.get()
    with pytest.raises(ValidationError, match="still to come"):
        appointments.mark_not_attended(appointment)
    hand_over(appointment.letters.get(), by=None)
    days_pass(10)
    appointments.mark_not_attended(appointment)
    second = patient.invitations.all().open().get()
    assert (second.offer, waiting(patient)) == (2, ["second_offer"])
    with pytest.raises(ValidationError, match="not reached them"):
        invitations.close_unanswered(second)
    hand_over(second.letters.get(), by=None)
    invitations.close_unanswered(second)
    assert (due(patient), waiting(patient)) == (date(2026, 3, 13), ["non_attendance"])


def test_an_offer_that_was_never_posted_does_not_count_as_missed(days_pass):
    patient = person()
    offer = invitations.invite(patient, slot=slots()[0])
    days_pass(10)
    appointments.mark_not_attended(offer.appointments.get())
    assert (list(to_invite(in_days(0))), waiting(patient)) == ([patient], [])


def test_a_visit_meets_the_offer_and_its_result_sets_the_next_date(days_pass, ophthalmologist):
    patient = person()
    offer = invitations.invite(patient, slot=slots()[0])
    days_pass(10)
    grade_visit(analysed_visit(patient), ophthalmologist)
    offer.refresh_from_db()
    assert (offer.result, offer.appointments.get().state) == ("attended", "attended")
    assert (due(patient), waiting(patient)) == (date(2026, 3, 13), ["result"])


def test_photographs_that_arrive_late_undo_a_missed_appointment(days_pass):
    patient = person()
    appointment = appointments.book(patient, slots(days=0)[0])
    days_pass(3)
    appointments.mark_not_attended(appointment)
    analysed_visit(visit=VisitFactory(patient=patient, date=in_days(-3)))
    assert patient.appointments.get().state == "attended"
    assert not patient.invitations.all().open()
    assert waiting(patient) == []


def test_a_slit_lamp_offer_is_met_only_by_the_examination(days_pass, ophthalmologist):
    visit = analysed_visit(person(), verdict="unknown")
    grade_visit(visit, ophthalmologist, ungradable=True)
    with pytest.raises(ValidationError, match="another kind of clinic"):
        appointments.book(visit.patient, slots()[0])
    appointment = appointments.book(visit.patient, slots(kind="slit_lamp")[0])
    changed(visit)
    assert visit.patient.appointments.all().booked().get() == appointment
    days_pass(10)
    slit_lamp.record(ophthalmologist, visit, answer())
    assert visit.patient.appointments.get().state == "attended"


def test_booking_the_next_screen_on_the_day_of_this_one_survives(ophthalmologist):
    visit = analysed_visit(person())
    grade_visit(visit, ophthalmologist)
    appointments.book(visit.patient, slots(days=360)[0])
    changed(visit)
    assert visit.patient.appointments.get().state == "booked"


def test_a_cancelled_clinic_tells_its_people_and_lists_them_again():
    patient, slot = person(), slots()[0]
    invitations.invite(patient, slot=slot)
    assert cancel_clinic(slot.clinic) == 1
    assert (waiting(patient), list(to_invite(in_days(0)))) == (["cancellation"], [patient])


def test_one_reminder_goes_five_days_ahead(days_pass):
    patient = person()
    hand_over(invitations.invite(patient, slot=slots()[0]).letters.get(), by=None)
    for days, expected in ((4, []), (1.1, ["reminder"]), (1, ["reminder"])):
        days_pass(days)
        appointments.write_reminders()
        assert waiting(patient) == expected


@pytest.mark.parametrize("status", ["excluded", "moved", "died"])
def test_leaving_frees_the_slot_and_stops_the_invitation(status):
    patient, free = person(), slots(count=1)
    invitations.invite(patient, slot=free[0])
    set_status(patient, status, reason="Told by phone", review_on=in_days(300))
    assert (list(Slot.objects.free()), waiting(patient)) == (free, [])


@pytest.mark.parametrize(
    ("screened_week", "retinopathy", "due_week"),
    [(None, False, 9), (8, False, 28), (8, True, 16), (17, True, 28), (27, True, None)],
)
def test_screens_in_pregnancy(screened_week, retinopathy, due_week):
    def week(number):
        return number and date(2025, 1, 1) + timedelta(weeks=number)

    assert next_screen(week(40), week(screened_week), retinopathy, week(9)) == week(due_week)


def test_a_result_in_pregnancy_recalls_at_sixteen_weeks_not_in_a_year(ophthalmologist):
    patient = person(pregnant=True, expected_delivery=in_days(32 * 7))
    grade_visit(analysed_visit(patient, verdict="abnormal"), ophthalmologist, 1)
    assert due(patient) == in_days(8 * 7)


def test_todays_list_follows_the_local_day(uploader, client_for, settings, days_pass):
    settings.TIME_ZONE = "Pacific/Auckland"
    appointments.book(person(family_name="Tomorrow"), slots(days=1)[0])
    assert "Tomorrow" not in client_for(uploader).get("/today/").text
    days_pass(4 / 24)
    assert "Tomorrow" in client_for(uploader).get("/today/").text
