"""Writes a whole programme, one person's story after another."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta
from random import Random

from django.db import connection, transaction
from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from screening.demo.history import aftercare, calling, cast, grading, people, photographing
from screening.demo.history.pool import Look, Pool
from screening.demo.history.world import AUTONOMY_DAYS, Life, Script, World
from screening.demo.history.writer import Row
from screening.followup.models import CallKind, LetterKind, ReferralState
from screening.followup.pathway import obligations, outcomes
from screening.imaging.models import Photograph
from screening.patients.models import Patient, Status
from screening.protocols.outcomes import Action, add_months
from screening.review.material import Material
from screening.review.models import AutonomyChange, AutonomyReason, Case, Stage

_CALLS = {Action.SURVEILLANCE: CallKind.SURVEILLANCE, Action.SLIT_LAMP: CallKind.SLIT_LAMP}
_EXITS = (
    (Status.DIED, "Told by their doctor"),
    (Status.MOVED, "Registered with another programme"),
    (Status.EXCLUDED, "Opted out in writing"),
    (Status.SUSPENDED, "Seen by a private ophthalmologist"),
)
_PEOPLE_A_BATCH = 1000
# The first people follow these, so that every queue and list has someone on it, whatever the date.
_SCRIPTS = (
    Script(1, Look.PROLIFERATIVE, Stage.FIRST),
    Script(2, Look.SEVERE, Stage.FIRST),
    Script(2, Look.MACULOPATHY, Stage.FIRST),
    Script(3, Look.POOR, Stage.FIRST),
    Script(13, Look.MILD, Stage.FIRST),
    Script(5, Look.MODERATE, Stage.SECOND),
    Script(6, Look.MODERATE, Stage.ARBITRATION),
    Script(20, Look.MILD, LetterKind.RESULT),
    Script(6, Look.PROLIFERATIVE, ReferralState.SENT),
    Script(5, Look.PROLIFERATIVE, LetterKind.RESULT),
    Script(24, Look.MODERATE, ReferralState.ACKNOWLEDGED),
    Script(27, Look.MODERATE, ReferralState.ACKNOWLEDGED),
    Script(44, Look.SEVERE, aftercare.REBOOKING),
    Script(101, Look.MODERATE, ReferralState.ATTENDED),
    Script(70, Look.MODERATE, ReferralState.DISCHARGED),
    Script(210, Look.PROLIFERATIVE, ReferralState.DISCHARGED),
    Script(104, Look.POOR),
    Script(195, Look.MACULOPATHY),
    Script(160, Look.FAINT),
    Script(230, Look.FAINT),
)


@transaction.atomic
def generate(
    size: int,
    pool: Pool,
    *,
    months: int,
    detailed_months: int | None = None,
    password: str | None = None,
    progress: Callable[[range], Iterable[int]] = iter,
) -> World:
    """Fill an empty programme with `size` people and `months` of their past. Seeded.

    With `detailed_months`, earlier visits lack appointments, invitation letters and audit entries,
    and photographs too unless they showed something.
    """
    random, today = Random(size), timezone.localdate()
    world = World(
        random,
        cast.assemble(random, size, password, len(pool.shots) // 2),
        pool,
        today,
        detailed_since=add_months(today, -(detailed_months or months)),
        weekly_clinics=size < 20_000,
    )
    unsettled = []
    for number in progress(range(1, size + 1)):
        script = _SCRIPTS[number - 1] if number <= len(_SCRIPTS) else None
        life = _register(world, number, add_months(today, -months), script)
        if script:
            _attend(life, today - timedelta(script.days_ago))
        else:
            _live(life)
        if life.unsettled:
            unsettled.append(life.row["id"])
        if number % _PEOPLE_A_BATCH == 0 or number == size:
            world.writer.flush()
    _grant_autonomy(world)
    for key in unsettled:
        patient = Patient.objects.get(pk=key)
        obligations.update(patient, outcomes.Position.of(patient), world.cast.protocol)
    stamp_fingerprints(Case.objects.filter(visit__in=Photograph.objects.values("visit")))
    return world


def stamp_fingerprints(cases: QuerySet[Case]) -> None:
    """Without its fingerprint, a case would be reopened when it is next touched."""
    current = Photograph.objects.current().order_by("pk").only("visit", "eye", "held")
    cases = cases.select_related("visit").prefetch_related(Prefetch("visit__photographs", current))
    stamps = [
        (Material(case.visit, list(case.visit.photographs.all())).fingerprint, case.pk)
        for case in cases.iterator(_PEOPLE_A_BATCH)
    ]
    with connection.cursor() as cursor:
        cursor.executemany("UPDATE review_case SET fingerprint = %s WHERE id = %s", stamps)


def _register(world: World, number: int, start: date, script: Script | None) -> Life:
    random = world.random
    place = random.choice(world.cast.places)
    founder = script is None and world.chance(0.85)
    registered_on = start if founder else world.today - (world.today - start) * random.random()
    if script:
        registered_on = world.today - timedelta(script.days_ago + 30)
    if script and script.look is Look.FAINT:
        place = world.cast.places[-1]  # away from the camera that has earned autonomy
    clinic = random.choice(place.clinics)
    row = world.writer.add(
        Patient,
        **people.person(random, number, world.today),
        site_id=place.site.pk,
        clinic=clinic,
        doctor_name=f"The doctors at {clinic}",
        doctor_address=f"{clinic}\nFictionville",
        status=Status.ELIGIBLE,
        registered_on=registered_on,
        created_at=world.moment(registered_on, 0),
    )
    keenness = 0.03 * (len(clinic) % 5 - 2)
    life = Life(world, place, row, people.willingness(row, world.today) + keenness, script=script)
    life.retinopathy = world.chance(0.25)
    due_on = registered_on + timedelta(random.randrange(30, 395) if founder else 30)
    life.set_due(due_on, registered_on, "Registered")
    return life


def _live(life: Life) -> None:
    """Go round the cycle of call, visit and result until today, or until they leave."""
    world, row = life.world, life.row
    day, visit = row["registered_on"], None
    while day < world.today:
        kind = _CALLS.get(life.outcome["action"]) if life.outcome else None
        life.unsettled = kind is not None
        invited_on = world.after(max(day, row["due_on"] - timedelta(42)), 5, slips=0.04)
        if world.chance(0.04):
            invited_on = world.after(invited_on, 70)
        if invited_on >= world.today or (kind is None and _leaves(life, invited_on)):
            return
        day, came = calling.call(life, kind or CallKind.ROUTINE, invited_on)
        if not came:
            if kind is None and day < world.today:
                life.set_due(add_months(day, 12), day, "Two offers missed")
        elif kind is CallKind.SLIT_LAMP and visit is not None:
            aftercare.examine(life, visit, day)
        else:
            visit, day = _attend(life, day)


def _attend(life: Life, day: date) -> tuple[Row, date]:
    """The visit, and the day from which they can be called again."""
    sitting = photographing.photograph(life, day)
    result, life.unsettled = grading.grade(life, sitting), True
    free_on = aftercare.follow(life, sitting.visit, result) if result else life.world.today
    return sitting.visit, free_on


def _leaves(life: Life, on: date) -> bool:
    world = life.world
    if not world.chance(0.03):
        return False
    status, reason = world.random.choices(_EXITS, (10, 7, 2, 1))[0]
    review_on = None
    if status in (Status.EXCLUDED, Status.SUSPENDED):
        review_on = world.after(max(on, world.today - timedelta(200)), 330)
    life.set_status(status, on, reason, review_on)
    life.audit(world.cast.coordinator.pk, "patient.status_changed", world.moment(on, 16))
    return True


def _grant_autonomy(world: World) -> None:
    stations = (station for place in world.cast.places for station in place.stations)
    AutonomyChange.objects.bulk_create(
        AutonomyChange(
            camera_id=station.camera,
            model_version=world.pool.model_version,
            granted=True,
            reason=AutonomyReason.EARNED,
            by=world.cast.coordinator,
            at=world.moment(world.today - timedelta(AUTONOMY_DAYS), 17),
        )
        for station in stations
        if station.trusted
    )
