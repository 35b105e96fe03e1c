"""The loose ends of the last few days, made through the same services that staff use."""

from datetime import timedelta

from django.core.files.base import ContentFile
from django.utils import timezone

from screening.accounts.models import User
from screening.demo.history.pool import FINDINGS, Look
from screening.demo.history.world import World
from screening.demo.simulation import simulate
from screening.followup.letters import posting
from screening.followup.models import Invitation, Referral, ReferralState
from screening.followup.recall import clinics, invitations
from screening.followup.recall.slots import take_slot
from screening.imaging import holds
from screening.imaging.models import Camera, HoldReason, Photograph, Source, State
from screening.patients.models import Absence, Patient, Sex, Status
from screening.patients.register import duplicates
from screening.patients.register.status import set_next_due, set_status
from screening.patients.services import add_patient, update_patient
from screening.processing.batches import staging
from screening.processing.models import Analysis
from screening.reports import test_sets
from screening.review import autonomy, claims, grading, standing
from screening.review.models import AutonomyChange, AutonomyReason, Case

_TEST_SET_SIZE = 12


def add_loose_ends(world: World) -> None:
    _register(world)
    _calls(world)
    _held_photograph(world)
    _unconfirmed_upload(world)
    _referral_in_doubt(world)
    _test_set(world)
    _check_autonomy()


def _quiet_people(world: World, count: int, **more: object) -> list[Patient]:
    """People at the first site with nothing under way."""
    people = Patient.objects.filter(
        site=world.cast.places[0].site,
        status=Status.ELIGIBLE,
        due_on__gt=world.today + timedelta(60),
        pregnant=False,
        **more,
    )
    busy = Invitation.objects.open().values("patient")
    return list(people.exclude(pk__in=busy).order_by("-date_of_birth")[:count])


def _register(world: World) -> None:
    by, long_ago = world.cast.coordinator, world.today - timedelta(300)
    [expecting] = _quiet_people(world, 1, sex=Sex.FEMALE)
    update_patient(by, expecting, pregnant=True)
    suspended, excluded, absent, twice = _quiet_people(world, 4)
    for patient, status, reason in (
        (suspended, Status.SUSPENDED, "Seen by a private ophthalmologist"),
        (excluded, Status.EXCLUDED, "Opted out in writing"),
    ):
        review_on = world.today - timedelta(9)
        set_status(patient, status, reason=reason, by=by, review_on=review_on, on=long_ago)
    Absence.objects.create(
        patient=absent, clinic=absent.clinic, noticed_on=world.today - timedelta(33)
    )
    copied = ("site", "family_name", "given_name", "date_of_birth", "sex", "address", "postcode")
    add_patient(by, identifier="FICT-900001", **{name: getattr(twice, name) for name in copied})
    duplicates.find_duplicates()


def _calls(world: World) -> None:
    by, then = world.cast.coordinator, timezone.now() - timedelta(36)
    late, unposted, returned, unrecorded = people = _quiet_people(world, 4, absences=None)
    for patient in people:
        due_on = world.today - timedelta(12)
        set_next_due(patient, due_on, reason="Asked for by their doctor", by=by, on=due_on)
    invitations.invite(unposted, by=by, at=timezone.now() - timedelta(8))
    letter = invitations.invite(returned, by=by, at=then).letters.get()
    posting.hand_over(letter, by=by, at=then)
    letter.refresh_from_db()
    posting.mark_returned(letter, by=by, on=world.today - timedelta(20))
    day, first = world.today - timedelta(4), world.moment(world.today, 9).time()
    clinic = clinics.open_clinic(
        late.site, place="Mobile unit", day=day, first=first, count=1, minutes=20, by=by
    )
    offer = invitations.open_invitation(unrecorded, by=by, on=timezone.localdate(then))
    take_slot(offer, clinic.slots.get(), by=by, at=then)


def _held_photograph(world: World) -> None:
    place = world.cast.places[0]
    picture = world.pool.pick(world.random, Look.MILD, *world.pool.shots[0])
    photograph = Photograph.objects.create(
        site=place.site,
        camera_id=place.stations[0].camera,
        uploaded_by_id=place.stations[0].photographer,
        eye=picture.eye,
        source=Source.BATCH,
        stated_identifier="FICT-00O412",
        state=State.DONE,
        **picture.file,
    )
    Analysis.objects.create(photograph=photograph, **picture.result)
    holds.place(photograph, HoldReason.UNKNOWN_ID, "Nobody has the ID FICT-00O412.")


def _unconfirmed_upload(world: World) -> None:
    """New pictures, since one from the pool would be held as a copy when it is filed."""
    station = world.cast.places[-1].stations[-1]
    camera = Camera.objects.get(pk=station.camera)
    batch = staging.start(User.objects.get(pk=station.photographer), camera)
    person = Patient.objects.filter(site=camera.site, status=Status.ELIGIBLE).earliest("due_on")
    for seed, eye in enumerate("RL", 100):
        file = ContentFile(simulate(Look.MILD, eye, seed))
        staging.add(batch, file, f"{person.identifier}_{eye}.jpg")


def _referral_in_doubt(world: World) -> None:
    """Two graders look again at a visit that was referred, and find it mild."""
    referral = Referral.objects.filter(state=ReferralState.SENT).order_by("pk").first()
    if referral is None:
        return
    first, second = world.cast.graders[1:3]
    answer = grading.Answer(FINDINGS[Look.MILD], FINDINGS[Look.MILD])
    grading.correct(first, referral.visit.case, answer, "The blots are dust on the lens.")
    grading.submit(
        second, claims.claim_case(second, Case.objects.get(visit=referral.visit)), answer
    )


def _test_set(world: World) -> None:
    """The first grader has yet to sit it."""
    site, scheme = world.cast.places[0].site, world.rules.scheme
    test_set = test_sets.draw(world.cast.coordinator, "Practice set", site, _TEST_SET_SIZE)
    for grader in world.cast.graders[1:]:
        for case in test_set.cases.all():
            eyes = case.reference.reading.eyes
            slipped = [FINDINGS[Look.MILD]] * 2
            test_sets.answer(grader, case, slipped if world.chance(0.2) else eyes, scheme)


def _check_autonomy() -> None:
    """The history grants it whatever the engine made of the pictures; it stays only if deserved."""
    for granted in AutonomyChange.objects.in_force():
        if standing.standing(granted.camera_id, granted.model_version).falling:
            autonomy.withdraw(None, granted.camera_id, AutonomyReason.FALL)
