import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from screening.followup.failsafe import tally
from screening.followup.failsafe.check import STATES, check_site, work_out_again
from screening.followup.failsafe.desk import needing_attention, sheets, worst
from screening.followup.failsafe.digest import send_digests
from screening.followup.failsafe.settings import set_list
from screening.followup.letters import posting
from screening.followup.models import Obligation, Stray
from screening.followup.pathway.referrals import advance, record_feedback
from screening.followup.recall.appointments import book, mark_attended
from screening.followup.recall.invitations import invite
from screening.patients.models import Absence, Patient
from screening.patients.register.status import set_status
from screening.processing.models import Batch
from tests.factories.intake import HoldFactory, PhotographFactory, VisitFactory
from tests.factories.register import in_days, last_event, lists_of, person, slots
from tests.factories.review import analysed_visit, grade_visit


@pytest.fixture
def graded(ophthalmologist):
    def make(icdr, **findings):
        visit = analysed_visit(person(), verdict="abnormal" if icdr else "normal")
        grade_visit(visit, ophthalmologist, icdr, **findings)
        return visit.patient

    return make


def send_all(patient):
    for letter in patient.letters.all().unsent():
        posting.hand_over(letter, by=None)


def test_a_person_is_on_the_right_list_from_due_date_to_discharge(
    site, coordinator, ophthalmologist, days_pass
):
    patient = person()

    def stands(state, *keys):
        assert lists_of(coordinator, patient) == set(keys)
        assert check_site(site).counts == {state: 1}
        assert Patient.objects.get(STATES[state].holds) == patient

    stands("recall", "uninvited")
    letter = invite(patient).letters.get()
    stands("invited", "unanswered", "unsent")
    send_all(patient)
    posting.mark_returned(letter, by=coordinator)
    stands("invited", "unanswered", "returned")
    posting.send_again(letter, by=coordinator)
    appointment = book(patient, slots(days=0)[0])
    stands("booked")
    days_pass(1)
    stands("booked", "unrecorded")
    mark_attended(appointment)
    stands("invited", "unanswered")
    visit = analysed_visit(patient, verdict="abnormal")
    stands("grading", "ungraded")
    grade_visit(visit, ophthalmologist, 2)
    stands("hospital", "referral-unsent", "untold")
    send_all(patient)
    stands("hospital", "referral-unacknowledged")
    referral = patient.referrals.get()
    for state, key in (
        ("acknowledged", "hospital-unseen"),
        ("missed", "hospital-missed"),
        ("attended", "no-feedback"),
    ):
        advance(coordinator, referral, state)
        stands("hospital", key)
    record_feedback(coordinator, referral, discharged=False)
    stands("hospital", "hospital-care")
    record_feedback(coordinator, referral, discharged=True)
    send_all(patient)
    stands("recall")


def test_a_deadline_is_missed_the_day_after_it_and_can_be_set(coordinator, days_pass):
    patient = person()
    days_pass(7)
    assert lists_of(coordinator, patient, overdue=True) == set()
    days_pass(1)
    assert lists_of(coordinator, patient, overdue=True) == {"uninvited"}
    set_list("uninvited", days=8, owner=coordinator, by=coordinator)
    assert lists_of(coordinator, patient, overdue=True) == set()
    assert sheets(coordinator)["uninvited"].owner == "coordinator"


def test_reviews_and_special_clinics_come_round(coordinator, graded, days_pass):
    suspended, excluded, ungradable = person(), person(), graded(0, ungradable=True)
    send_all(ungradable)
    set_status(suspended, "suspended", reason="Private care", review_on=in_days(30))
    set_status(excluded, "excluded", reason="Opted out", review_on=in_days(30))
    people = [suspended, excluded, ungradable]
    assert [lists_of(coordinator, one, overdue=True) for one in people] == [set()] * 3
    days_pass(92)
    assert [lists_of(coordinator, one, overdue=True) for one in people] == [
        {"suspended"},
        {"exclusion"},
        {"clinic-overdue"},
    ]
    assert lists_of(coordinator, person(status="suspended")) == {"suspended"}


def test_the_home_puts_a_new_urgent_referral_above_everything_older(coordinator, graded, days_pass):
    uninvited, routine = person(due_on=in_days(-900)), graded(2)
    days_pass(30)
    urgent = graded(4)
    found = worst(needing_attention(sheets(coordinator).values()), 10)
    assert [(item.patient, item.sheet.definition.key) for item in found] == [
        (urgent, "referral-unsent"),
        (urgent, "urgent-untold"),
        (routine, "referral-unsent"),
        (routine, "untold"),
        (uninvited, "uninvited"),
    ]


def test_the_check_finds_people_who_were_lost_and_mends_them(site, graded, coordinator):
    undated, referred, doubled, unseen = person(due_on=None), graded(4), person(), person()
    Obligation.objects.all().delete()
    invite(doubled)
    Patient.objects.filter(pk=doubled.pk).update(status="moved")
    PhotographFactory(visit=VisitFactory(patient=unseen))
    person(status="died")
    assert check_site(site).counts == {"strays": 4}
    assert dict(Stray.objects.values_list("patient", "fault")) == {
        undated.pk: "none",
        referred.pk: "none",
        doubled.pk: "several",
        unseen.pk: "ungraded",
    }
    for patient in (undated, referred, doubled, unseen):
        assert work_out_again(patient, by=coordinator)
    assert check_site(site).counts == {"recall": 1, "hospital": 1, "moved": 1, "grading": 1}


def test_overdue_offers_are_closed_together(coordinator, client_for, days_pass):
    told, untold = person(), person()
    invite(told), invite(untold)
    send_all(told)
    days_pass(29)
    last_event(client_for(coordinator).post("/desk/close-overdue-offers/"))
    assert [one.invitations.all().open().get().offer for one in (told, untold)] == [2, 1]


def test_the_digest_goes_once_a_morning_and_names_nobody(smtp, make_user, days_pass):
    make_user("coordinator", email="desk@example.org")
    make_user("ophthalmologist", email="grader@example.org")
    person(due_on=in_days(-30), family_name="Private")
    for days, sent in ((0, 1), (0.5, 1), (0.4, 1), (0.1, 2)):
        days_pass(days)
        send_digests()
        assert len(smtp.messages) == sent
    message = smtp.messages[0]
    assert message["Subject"] == "Eye screening: 1 overdue, 0 urgent"
    assert "Due but not invited\r\n  Overdue: 1." in message.get_content()
    assert "Private" not in message.get_content()


def test_pages_keep_their_query_count_and_their_site(
    site, coordinator, outsider, client_for, graded, days_pass
):
    def add_one_of_each():
        graded(4), graded(2), graded(0, ungradable=True), analysed_visit(person())
        invite(person()), book(person(), free.pop()), person(due_on=None)
        person(status="suspended"), person(status="excluded"), person(pregnant=True)
        Absence.objects.create(patient=person(), noticed_on=in_days(0))
        HoldFactory(photograph=PhotographFactory(visit=None))
        check_site(site)

    def queries():
        counts = []
        client.get("/desk/")  # its figures catch up with the changes
        for url in urls:
            with CaptureQueriesContext(connection) as captured:
                assert client.get(url).status_code == 200
            reads = [query for query in captured if query["sql"].startswith("SELECT")]
            counts.append(len(reads))  # now and then a request also renews the session
        return dict(zip(urls, counts, strict=True))

    free, client = slots(days=0), client_for(coordinator)
    add_one_of_each()
    busy = [key for key, sheet in sheets(coordinator).items() if sheet.counts.waiting]
    urls = ["/desk/", "/desk/check/", "/today/", "/recall/", "/letters/"]
    urls += ["/recall/clinics/", *(f"/desk/lists/{key}/" for key in busy)]
    urls += ["/desk/check/hospital/"]
    before = queries()
    add_one_of_each()
    assert queries() == before
    stranger = client_for(outsider)
    assert [url for url in urls if "Example" in stranger.get(url).text] == []


def test_a_large_programme_counts_its_long_lists_ahead(
    coordinator, admin, other_site, graded, monkeypatch, days_pass
):
    def waiting(user, key):
        found = tally.tallied_sheets(user)[0]
        return next(sheet.counts.waiting for sheet in found if sheet.definition.key == key)

    monkeypatch.setattr(tally, "LARGE", 1)
    person(), person(site=other_site)
    tally.count_lists()
    person(), graded(4)
    assert [waiting(user, "uninvited") for user in (coordinator, admin)] == [1, 2]
    assert waiting(coordinator, "referral-unsent") == 1
    days_pass(0.02)
    assert waiting(coordinator, "uninvited") == 2


def test_an_upload_that_nobody_confirmed_reaches_the_desk(
    site, uploader, coordinator, client_for, days_pass
):
    batch = Batch.objects.create(site=site, created_by=uploader)
    days_pass(2)
    assert batch.get_absolute_url() in client_for(coordinator).get("/desk/").text


def test_a_list_downloads_with_its_deadlines(coordinator, client_for):
    person(identifier="007", given_name="=Al", due_on=in_days(-10))
    response = client_for(coordinator).get("/desk/lists/uninvited/?format=csv")
    row = b"".join(response.streaming_content).decode().splitlines()[1]
    assert row == "007,Example,'=Al,1960-03-14,,,,2025-02-28,3,"
