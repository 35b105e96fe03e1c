"""The receiver and its worklist, against DCMTK's clients on loopback."""

import errno
import logging
from datetime import time, timedelta
from unittest import mock

import pytest
from django.utils import timezone
from pydicom import Dataset, dcmread, uid

from screening.audit.models import Entry
from screening.followup.models import Appointment, Clinic, Invitation, Slot
from screening.imaging import originals
from screening.imaging.models import Photograph
from screening.integrations.dicom.matching import matches
from screening.integrations.dicom.senders import Sender
from screening.integrations.models import Turnaway
from tests.factories.connections import camera_file, dcmtk
from tests.factories.intake import CameraFactory, PatientFactory, VisitFactory, retina_bytes

STEP = "ScheduledProcedureStepSequence[0]"


@pytest.fixture
def camera(dicom_port):
    return CameraFactory(ae_title="CAMERA")


@pytest.fixture
def store(dicom_port, tmp_path):
    def send(content, *options, **who):
        (tmp_path / "a.dcm").write_bytes(content)
        return dcmtk("storescu", dicom_port, *options, tmp_path / "a.dcm", **who)

    return send


def book(patient, at=time(9, 30), days=0, state="booked"):
    day = timezone.localdate() + timedelta(days=days)
    clinic = Clinic.objects.create(site=patient.site, place="Hall", day=day)
    starts_at = timezone.make_aware(timezone.datetime.combine(day, at))
    slot = Slot.objects.create(clinic=clinic, starts_at=starts_at)
    invitation = Invitation.objects.create(patient=patient, due_on=day, invited_on=day)
    Appointment.objects.create(patient=patient, slot=slot, invitation=invitation, state=state)
    return patient


def test_only_listed_senders_are_answered(dicom_port, camera):
    CameraFactory(ae_title="FIXED", address="127.0.0.9")
    CameraFactory(ae_title="RETIRED", active=False)
    assert dcmtk("echoscu", dicom_port).returncode == 0
    for title in ("STRANGER", "FIXED", "RETIRED"):
        assert "Calling AE Title Not Recognized" in dcmtk("echoscu", dicom_port, title=title).stdout
    assert "Called AE Title Not Recognized" in dcmtk("echoscu", dicom_port, called="PACS").stdout
    assert Turnaway.objects.filter(name="STRANGER (127.0.0.1)").exists()

    CameraFactory(ae_title="stranger", address="127.0.0.1")
    assert dcmtk("echoscu", dicom_port, title="STRANGER").returncode == 0
    assert not Turnaway.objects.filter(name="STRANGER (127.0.0.1)").exists()


def test_nobody_is_let_in_while_the_list_cannot_be_read(dicom_port, camera):
    with mock.patch.object(Sender, "camera", side_effect=OSError):
        assert "Rejected Transient" in dcmtk("echoscu", dicom_port).stdout


def test_each_transfer_syntax_is_stored_and_a_repeat_counts_once(store, camera):
    patient = PatientFactory()
    syntaxes = {
        "-xy": uid.JPEGBaseline8Bit,
        "-xv": uid.JPEG2000Lossless,
        "-xe": uid.ExplicitVRLittleEndian,
        "-xi": uid.ImplicitVRLittleEndian,
    }
    for seed, (option, syntax) in enumerate(syntaxes.items()):
        content = camera_file(retina_bytes(seed, (320, 240)), patient, "L", syntax)
        assert "(Success)" in store(content, "-R", option).stdout
    assert "(Success)" in store(content, "-R", option).stdout
    filed = Photograph.objects.values_list("visit__patient", "eye", "camera", "held")
    assert list(filed) == 4 * [(patient.pk, "L", camera.pk, False)]


def test_doubtful_identity_is_stored_and_held_and_stays_out_of_the_log(
    store, camera, other_site, caplog
):
    caplog.set_level(logging.DEBUG)
    ours, theirs = PatientFactory(), PatientFactory(site=other_site)
    store(camera_file(retina_bytes(1), ours, PatientName="Different^Zoe"), "-R", "-xy")
    store(camera_file(retina_bytes(2), theirs), "-R", "-xy")
    reasons = Photograph.objects.order_by("pk").values_list("holds__reason", flat=True)
    assert list(reasons) == ["identity_mismatch", "unknown_id"]
    assert not any(word in caplog.text for word in ("Different", ours.identifier))


def test_success_is_answered_only_when_the_photograph_is_stored(store, camera):
    content = camera_file(retina_bytes(), PatientFactory())
    for target, error in (
        ("screening.imaging.originals.store", OSError(errno.ENOSPC, "full")),
        ("screening.processing.jobs.queue", RuntimeError()),
    ):
        with mock.patch(target, side_effect=error):
            assert "OutOfResources" in store(content, "-R", "-xy").stdout
    assert not Photograph.objects.exists()
    assert "(Success)" in store(content, "-R", "-xy").stdout
    assert retina_bytes() in originals.read(Photograph.objects.get())
    assert not Turnaway.objects.exists()


def test_what_is_not_a_whole_photograph_is_refused(store, camera):
    scan = camera_file(retina_bytes(), SOPClassUID=uid.OphthalmicTomographyImageStorage)
    assert store(scan, "-R", "-xy").returncode != 0
    cut = camera_file(retina_bytes(), frame=retina_bytes()[:9000])
    assert "CannotUnderstand" in store(cut, "-R", "-xy").stdout
    assert "truncated" in Turnaway.objects.get().cause
    with mock.patch("screening.integrations.dicom.receiver.MAX_BYTES", 100_000):
        large = camera_file(retina_bytes(0, (1200, 900)), syntax=uid.ExplicitVRLittleEndian)
        assert "(Success)" not in store(large, "-R").stdout
    assert not Photograph.objects.exists()


def test_the_worklist_is_todays_people_at_the_cameras_site(
    dicom_port, camera, other_site, tmp_path_factory
):
    def ask(*keys):
        out = tmp_path_factory.mktemp("answers")
        keys = ("PatientName", "PatientID", f"{STEP}.ScheduledProcedureStepStartTime", *keys)
        options = [part for key in keys for part in ("-k", key)]
        assert "(Success)" in dcmtk("findscu", dicom_port, "-W", "-X", "-od", out, *options).stdout
        return [dcmread(path) for path in sorted(out.iterdir())]

    late = book(PatientFactory(identifier="007", family_name="王", given_name="芳"), time(15))
    early = book(PatientFactory(family_name="Muñoz", given_name="Inés"), time(0))
    VisitFactory(patient=early)
    walked_in = VisitFactory().patient
    book(PatientFactory(), days=1), book(PatientFactory(), state="cancelled")
    book(PatientFactory(site=other_site))

    today = f"{STEP}.ScheduledProcedureStepStartDate={timezone.localdate():%Y%m%d}"
    answers = ask(today, f"{STEP}.Modality=OP", "PatientBirthDate", "PatientWeight")
    named = {answer.PatientID: str(answer.PatientName) for answer in answers}
    assert len(answers) == 3
    assert named.keys() == {early.identifier, walked_in.identifier, "007"}
    assert (answers[0].PatientName, named["007"]) == ("Muñoz^Inés", "王^芳")
    assert (answers[0].PatientBirthDate, answers[0].PatientWeight) == ("19600314", None)
    assert "PatientSex" not in answers[0]
    (one,) = ask("PatientID=007")
    assert one.ScheduledProcedureStepSequence[0].ScheduledProcedureStepStartTime == "150000"
    assert ask(f"{STEP}.Modality=CT") == []
    assert Entry.objects.filter(action="worklist.sent", patient_pk=late.pk).count() == 1


def test_from_another_machine_the_worklist_needs_a_listed_address():
    sender = Sender.at("CAMERA", "::ffff:192.0.2.7")
    assert str(sender.address) == "192.0.2.7"
    assert not sender.may_read_names(mock.Mock(address=None))
    assert sender.may_read_names(mock.Mock(address="192.0.2.7"))


@pytest.mark.parametrize(
    ("keyword", "wanted", "value", "expected"),
    [
        ("PatientName", "mu*", "Muñoz^Inés", True),
        ("PatientName", "Muñoz^^^^", "Muñoz^Inés", True),
        ("PatientName", "Muñoz*^*^*", "Muñoz^Inés", True),
        ("PatientName", "Mu", "Muñoz^Inés", False),
        ("PatientID", "0?7", "007", True),
        ("PatientID", "7", "007", False),
        ("PatientID", "[0]07", "007", False),
        ("StudyDate", "20300101-", "20300102", True),
        ("StudyDate", "-20300101", "20300102", False),
        ("StudyDate", "20300101-20300102", "20300102", True),
        ("StudyDate", "20300101", "20300102", False),
        ("StudyTime", "0800-0930", "093000", True),
        ("StudyTime", "100000.000-235959.999", "093000", False),
    ],
)
def test_matching(keyword, wanted, value, expected):
    query, item = Dataset(), Dataset()
    setattr(query, keyword, wanted), setattr(item, keyword, value)
    assert matches(query, item) is expected
