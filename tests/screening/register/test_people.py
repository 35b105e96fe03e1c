from datetime import date

import pytest
from django.core.exceptions import ValidationError

from screening.followup.failsafe.check import check_site
from screening.followup.letters.posting import hand_over, make_batch
from screening.followup.recall.appointments import book
from screening.followup.recall.invitations import invite
from screening.imaging.models import Hold
from screening.patients.models import Likeness, Patient
from screening.patients.register.duplicates import dismiss, find_duplicates, open_pairs
from screening.patients.register.merging import merge, undo_merge
from screening.patients.register.status import move_due
from screening.patients.services import update_patient
from screening.processing.filing import refile
from tests.factories.intake import VisitFactory
from tests.factories.register import in_days, lists_of, person, slots
from tests.factories.review import analysed_visit, case_of, grade_visit

pytestmark = pytest.mark.django_db


def standing(patient):
    return Patient.objects.values_list("status", "due_on").get(pk=patient.pk)


def test_a_status_keeps_its_reason_author_and_review_date(coordinator, client_for):
    patient = person()
    answers = {"status": "excluded", "reason": "Opted out", "review_on": in_days(1200)}
    url, client = f"/patients/{patient.pk}/status/", client_for(coordinator)
    assert "within three years" in client.post(url, answers).text
    client.post(url, {**answers, "review_on": in_days(700)})
    assert list(patient.status_changes.values_list("status", "reason", "author", "review_on")) == [
        ("excluded", "Opted out", coordinator.pk, in_days(700))
    ]


@pytest.mark.parametrize(
    ("differences", "reason"),
    [
        ({"family_name": "GARCÍA"}, "same"),
        ({"family_name": "Maria", "given_name": "Garcia"}, "same"),
        ({"family_name": "Garica"}, "name"),
        ({"given_name": "M"}, "name"),
        ({"family_name": "Okafor", "postcode": "ab12cd"}, "renamed"),
        ({"date_of_birth": date(1960, 3, 4)}, "birth"),
        ({"given_name": "Josefa"}, None),
        ({"date_of_birth": date(1985, 4, 3)}, None),
    ],
)
def test_likely_duplicates(differences, reason):
    details = {"family_name": "Garcia", "given_name": "Maria", "date_of_birth": date(1960, 4, 3)}
    person(**details, postcode="AB1 2CD")
    person(**details | differences)
    find_duplicates()
    assert Likeness.objects.values_list("reason", flat=True).first() == reason


def test_a_dismissed_pair_stays_dismissed(coordinator, outsider):
    person(given_name="Al"), person(given_name="Al")
    find_duplicates()
    assert not open_pairs(outsider)
    dismiss(open_pairs(coordinator).get(), by=coordinator)
    find_duplicates()
    assert not open_pairs(coordinator)


def test_a_referral_follows_a_merge_and_goes_back(site, coordinator, ophthalmologist):
    kept, retired = person(due_on=in_days(100)), person(phone="0123")
    grade_visit(analysed_visit(retired, verdict="abnormal"), ophthalmologist, 4)
    done = merge(kept, retired, by=coordinator)
    assert (kept.referrals.count(), kept.obligations.all().open().count()) == (1, 1)
    assert standing(kept) == ("suspended", None)
    assert Patient.objects.identified_by(retired.identifier).phone == "0123"
    assert check_site(site).counts == {"hospital": 1}

    undo_merge(done, by=coordinator)
    assert (standing(kept), standing(retired)) == (("eligible", in_days(100)), ("suspended", None))
    assert Patient.objects.get(pk=kept.pk).phone == ""
    assert check_site(site).counts == {"hospital": 1, "recall": 1}


def test_a_result_written_during_a_wrong_merge_goes_to_its_owner(coordinator, ophthalmologist):
    kept, retired = person(), person()
    visit = analysed_visit(retired)
    done = merge(kept, retired, by=coordinator)
    visit.refresh_from_db()
    grade_visit(visit, ophthalmologist)
    undo_merge(done, by=coordinator)
    assert [one.letters.all().unsent().count() for one in (kept, retired)] == [0, 1]
    assert standing(kept) == ("eligible", in_days(0))
    assert standing(retired)[1] > in_days(360)


def test_a_merge_takes_the_due_date_of_the_record_that_was_screened(coordinator, ophthalmologist):
    kept, retired = person(due_on=in_days(900)), person()
    grade_visit(analysed_visit(retired), ophthalmologist)
    merge(kept, retired, by=coordinator)
    assert standing(kept) == standing(retired)


def test_merging_two_invited_records_keeps_the_appointment(site, coordinator):
    kept, retired = person(), person()
    invite(kept)
    book(retired, slots()[0])
    merge(kept, retired, by=coordinator)
    assert kept.invitations.all().open().get().appointments.all().booked().count() == 1


@pytest.mark.parametrize(("email", "consent"), [("", True), ("kept@example.org", False)])
def test_a_merge_takes_consent_to_email_only_with_its_address(coordinator, email, consent):
    kept = person(email=email)
    merge(kept, person(email="other@example.org", email_consent=True), by=coordinator)
    assert Patient.objects.get(pk=kept.pk).email_consent is consent


def test_photographs_from_during_a_wrong_merge_are_held_once(coordinator, ophthalmologist):
    kept, retired = person(), person()
    before = analysed_visit(visit=VisitFactory(patient=kept, date=in_days(-400)))
    done = merge(kept, retired, by=coordinator)
    grade_visit(during := analysed_visit(kept), ophthalmologist)
    undo_merge(done, by=coordinator)
    assert set(Hold.objects.open().values_list("photograph__visit", flat=True)) == {during.pk}
    assert (during.outcomes.current().exists(), case_of(before).state) == (False, "open")
    for photograph in during.photographs.all():
        place = {"day": during.date, "eye": photograph.eye, "field": photograph.field}
        refile(coordinator, photograph, patient=kept, **place)
    update_patient(coordinator, kept, phone="01632 960000")
    assert not Hold.objects.open().exists()


def test_a_change_of_site_frees_the_old_sites_slot_and_letters(site, other_site, admin):
    told, untold = person(), person()
    hand_over(invite(told, slot=slots()[0]).letters.get(), by=None)
    invite(untold)
    batch = make_batch(site, by=None)
    for patient in (told, untold):
        update_patient(admin, patient, site=other_site)
    assert (told.appointments.get().state, batch.letters.exists()) == ("cancelled", False)
    assert "uninvited" in lists_of(admin, told)
    to_post = make_batch(other_site, by=None).letters.values_list("patient", "kind")
    assert set(to_post) == {(told.pk, "cancellation"), (untold.pk, "invitation")}


def test_the_living_are_not_merged_with_the_dead(coordinator):
    with pytest.raises(ValidationError, match="Correct the wrong one"):
        merge(person(status="died"), person(), by=coordinator)


def test_a_screen_in_pregnancy_cannot_be_put_off(coordinator):
    patient = person(pregnant=True, expected_delivery=in_days(200))
    with pytest.raises(ValidationError, match="pregnancy"):
        move_due(patient, in_days(90), reason="On holiday", by=coordinator)
    assert standing(patient) == ("eligible", in_days(0))
