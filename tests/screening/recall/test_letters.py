import io

import pytest
from django.core.exceptions import ValidationError
from pypdf import PdfReader

from screening.followup.letters import posting
from screening.followup.letters.composing import compose, letters_pdf
from screening.followup.letters.emailing import send_waiting, try_again
from screening.followup.letters.wording import check_wording, save_wording, wording_for
from screening.followup.models import Hospital, Letter, LetterKind, Referral
from screening.followup.pathway.referrals import withdraw
from screening.followup.recall.invitations import invite
from screening.followup.retrying import MAX_ATTEMPTS
from screening.patients.models import Patient
from screening.patients.register.status import set_status
from screening.patients.services import update_patient
from screening.review.protocol import change_protocol
from tests.factories.register import person, slots
from tests.factories.review import analysed_visit, correct_visit, grade_visit


def waiting():
    return set(Letter.objects.unsent().values_list("kind", flat=True))


def words(kind):
    letter = Letter.objects.unsent().get(kind=kind)
    compose([letter])
    return f"{letter.subject}\n{letter.body}"


def pages(pdf):
    return PdfReader(io.BytesIO(pdf)).pages


def glyphs(page):
    """The numbers of the glyphs drawn. A character that no font has is drawn as glyph 0."""
    shown = [
        part for parts, how in page.get_contents().operations if how == b"TJ" for part in parts[0]
    ]
    data = b"".join(part.original_bytes for part in shown if isinstance(part, str | bytes))
    return {int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2)}


def test_every_kind_has_sound_standard_wording_in_each_language(settings):
    for language, _name in settings.LANGUAGES:
        for kind in LetterKind:
            check_wording(kind, *wording_for(kind, language)[:2])


def test_an_invitation_gives_the_local_time_and_place(settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    invite(person(), slot=slots()[1])
    assert "Thursday 13 Mar 2025 at 09:15, at Town Hall" in words("invitation")


def test_own_wording_is_chosen_by_language_and_must_keep_its_facts(coordinator):
    for body, cause in (("{booking} {nmae}", "no placeholder"), ("Come.", "must hold")):
        with pytest.raises(ValidationError, match=cause):
            save_wording("invitation", "", "Eyes", body, by=coordinator)
    save_wording("invitation", "Polish", "Oczy", "Dzień dobry {name}. {booking}", by=coordinator)
    invite(person(language="POLISH", given_name="{phone}"))
    assert words("invitation").startswith("Oczy\nDzień dobry {phone} Example.")


def test_no_result_goes_before_it_is_final_except_an_urgent_referral(ophthalmologist, make_user):
    change_protocol(None, arrangement="double")
    grade_visit(analysed_visit(person(), verdict="abnormal"), ophthalmologist, 2)
    assert waiting() == set()
    visit = analysed_visit(person(clinic="Riverside"), verdict="abnormal")
    grade_visit(visit, ophthalmologist, 4)
    assert waiting() == {"referral", "urgent_notice"}
    assert "seen by 17 Mar 2025" in words("urgent_notice")
    grade_visit(visit, make_user("ophthalmologist"), 4)
    assert waiting() == {"referral", "result", "doctor_result"}
    assert "Right eye: Proliferative (ICDR 4)" in words("doctor_result")


def test_a_corrected_result_replaces_the_letter(ophthalmologist):
    visit = analysed_visit(person())
    grade_visit(visit, ophthalmologist)
    assert "no sign of diabetic eye disease" in words("result")
    posting.hand_over(Letter.objects.get(), by=None)
    correct_visit(visit, ophthalmologist, 1)
    assert "replaces our earlier one. We found small changes" in words("result")


def test_a_posted_batch_sends_the_referral_with_its_photographs(
    site, coordinator, ophthalmologist, client_for
):
    grade_visit(analysed_visit(person(), verdict="abnormal", stored=True), ophthalmologist, 3)
    invite(person(address=""))
    Hospital.objects.create(site=site, name="Eye Infirmary")
    batch = posting.make_batch(site, by=coordinator)
    printed = pages(client_for(coordinator).get(f"/letters/batches/{batch.pk}/pdf/").content)
    assert [len(page.images) for page in printed] == [0, 0, 4]
    assert Referral.objects.get().patient.full_name in printed[-1].extract_text()
    assert Referral.objects.get().state == "raised"
    assert posting.post_batch(batch, by=coordinator) == 2
    assert (Referral.objects.get().state, waiting()) == ("sent", {"invitation"})

    withdraw(ophthalmologist, Referral.objects.get(), "An artefact")
    assert "An artefact" in words("withdrawal")


def test_a_referral_to_no_hospital_is_not_printed_or_counted_as_sent(site, ophthalmologist):
    grade_visit(analysed_visit(person(), verdict="abnormal"), ophthalmologist, 4)
    posting.post_batch(posting.make_batch(site, by=None), by=None)
    assert (Referral.objects.get().state, waiting()) == ("raised", {"referral"})
    assert Letter.objects.unsent().get().lacks_address


def test_names_in_any_script_have_every_glyph_and_markup_stays_text():
    names = ["محمد علي", "דוד לוי", "प्रिया शर्मा", "王秀英", "さとう", "김민준", "Nguyễn Ελένη Иван"]
    names += ["முருகன்", "সুমিত্রা", "สมชาย", "አበበ", '#panic("x") *b* $x$']
    in_no_font = "\U000f0000"
    letters = [invite(person(given_name=name)).letters.get() for name in [in_no_font, *names]]
    compose(letters)
    control, *printed = pages(letters_pdf(letters))
    assert 0 in glyphs(control)
    for name, page in zip(names, printed, strict=True):
        fonts = [font["/BaseFont"] for font in page["/Resources"]["/Font"].values()]
        assert all("Noto" in font for font in fonts), name
        assert 0 not in glyphs(page), name
    assert "王秀英" in printed[3].extract_text()
    assert '#panic("x") *b* $x$' in printed[-1].extract_text()


def test_a_death_stops_a_letter_already_in_a_batch(site, coordinator, client_for):
    patient = person()
    invite(patient), invite(person())
    batch = posting.make_batch(site, by=coordinator)
    set_status(patient, "died", reason="Told by the family")
    client = client_for(coordinator)
    assert "take them out" in client.get(f"/letters/batches/{batch.pk}/").text
    assert len(pages(client.get(f"/letters/batches/{batch.pk}/pdf/").content)) == 1
    assert posting.post_batch(batch, by=coordinator) == 1


def test_a_death_recorded_by_mistake_does_not_lose_the_result(ophthalmologist):
    patient = person()
    grade_visit(analysed_visit(patient, verdict="abnormal"), ophthalmologist, 4)
    set_status(patient, "died", reason="A namesake")
    assert waiting() == set()
    set_status(patient, "eligible", reason="Recorded by mistake")
    assert waiting() == {"result", "referral"}


def test_nothing_is_emailed_until_mail_is_configured(smtp, settings):
    invite(person(email="before@example.org", email_consent=True))
    settings.MAIL_CONFIGURED = False
    invite(person(email="after@example.org", email_consent=True))
    send_waiting()
    assert smtp.messages == []
    assert list(Letter.objects.values_list("channel", "state")) == [("post", "queued")] * 2


def test_only_someone_who_agreed_is_emailed_and_only_at_that_address(smtp, coordinator):
    invite(person(email="never-asked@example.org"))
    invite(withdrew := person(email="withdrew@example.org", email_consent=True))
    invite(moved := person(email="old@example.org", email_consent=True))
    update_patient(coordinator, withdrew, email_consent=False)
    update_patient(coordinator, moved, email="mistyped@example.org")
    send_waiting()
    assert smtp.messages == []
    assert list(Letter.objects.values_list("channel", "state")) == [("post", "queued")] * 3


def test_emails_go_once_and_never_to_the_dead(smtp):
    invite(person(email="wang@example.org", email_consent=True, given_name="秀英"))
    invite(dead := person(email="gone@example.org", email_consent=True))
    Patient.objects.filter(pk=dead.pk).update(status="died")
    send_waiting()
    send_waiting()
    (message,) = smtp.messages
    assert (message["To"], message["Subject"]) == (
        "wang@example.org",
        "Your diabetic eye screening is due",
    )
    assert "Dear 秀英 Example" in message.get_content()


def test_an_emailed_referral_carries_its_pdf(smtp, site, ophthalmologist):
    Hospital.objects.create(site=site, name="Eye Infirmary", email="eyes@example.org")
    grade_visit(analysed_visit(person(), verdict="abnormal", stored=True), ophthalmologist, 4)
    send_waiting()
    (message,) = smtp.messages
    assert message["Subject"] == "Urgent referral from diabetic eye screening"
    assert len(pages(next(message.iter_attachments()).get_content())[1].images) == 4
    assert Referral.objects.get().state == "sent"


def test_a_busy_server_is_retried_until_the_failure_is_shown(
    smtp, days_pass, coordinator, client_for
):
    smtp.refusal = "451 Try later"
    invite(person(email="a@example.org", email_consent=True))
    send_waiting()
    send_waiting()
    assert Letter.objects.values_list("state", "attempts").get() == ("queued", 1)
    for _attempt in range(MAX_ATTEMPTS):
        days_pass(1)
        send_waiting()
    client = client_for(coordinator)
    assert "1 email could not be sent" in client.get("/desk/").text
    assert "451 Try later" in client.get("/letters/outbox/").text
    smtp.refusal = None
    try_again(Letter.objects.all(), by=coordinator)
    send_waiting()
    assert (len(smtp.messages), Letter.objects.get().state) == (1, "sent")


def test_an_unknown_address_fails_at_once_and_can_go_by_post(smtp, site):
    smtp.refusal = "550 No such user"
    invite(person(email="a@example.org", email_consent=True))
    send_waiting()
    letter = Letter.objects.get(state="failed")
    posting.post_instead(letter, by=None)
    assert posting.make_batch(site, by=None).letters.get() == letter
