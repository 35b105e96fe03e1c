"""A person sits at the camera, and the machine looks at the pictures."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache, lru_cache

from screening.demo.history.cast import Station
from screening.demo.history.people import weighted
from screening.demo.history.pool import Look, Picture
from screening.demo.history.world import AUTONOMY_DAYS, Life
from screening.demo.history.writer import Row
from screening.imaging.models import Photograph, State
from screening.patients.models import Visit
from screening.processing.models import Analysis
from screening.protocols.clearance import Circumstances
from screening.review.material import Material
from screening.review.models import Case

_CLEAR_SO_FAR = {"healthy": 860, "mild": 90, "maculopathy": 6, "moderate": 12, "faint": 3}
_CLEAR_SO_FAR |= {"severe": 2, "proliferative": 3, "poor": 24}
_WITH_RETINOPATHY = {"healthy": 200, "mild": 550, "maculopathy": 50, "moderate": 100, "faint": 10}
_WITH_RETINOPATHY |= {"severe": 25, "proliferative": 35, "poor": 30}


@dataclass(frozen=True)
class Sitting:
    """`looks` is the truth about the right eye and the left."""

    visit: Row
    case: Row
    looks: tuple[Look, Look]


def photograph(life: Life, day: date) -> Sitting:
    world = life.world
    station, at = world.random.choice(life.place.stations), world.moment(day, 10)
    visit = life.add(
        Visit,
        site_id=life.place.site.pk,
        date=day,
        photographer_id=station.photographer,
        right_acuity=world.random.choice(("6/6", "6/6", "6/9")),
        left_acuity=world.random.choice(("6/6", "6/6", "6/9")),
        dilated=True,
        created_at=at,
        finished_at=at + timedelta(minutes=8),
    )
    wanted = dict(zip("RL", _condition(life, station), strict=True))
    pictures = tuple(
        world.pool.pick(world.random, wanted[eye], eye, field) for eye, field in world.pool.shots
    )
    looks = pictures[0].look, pictures[-1].look
    # An earlier visit that led to more than a recall keeps its pictures, as it may still be open.
    if day >= world.detailed_since or not set(looks) <= {Look.HEALTHY, Look.MILD}:
        for picture in pictures:
            _file(life, visit, station, picture, at)
        retake = world.pool.pick(world.random, Look.POOR, *world.random.choice(world.pool.shots))
        if world.chance(station.poor) and retake.look is Look.POOR:
            row = _file(life, visit, station, retake, at - timedelta(minutes=1))
            row.update(set_aside_at=at, set_aside_reason="Retaken")
    life.audit(station.photographer, "visit.opened", at)
    case = world.writer.add(
        Case,
        visit_id=visit["id"],
        opened_at=at,
        queued_at=at,
        camera_id=station.camera,
        **_machine_view(pictures, life.ever_referable),
    )
    _sample(life, case, station.trusted and day > world.today - timedelta(AUTONOMY_DAYS))
    return Sitting(visit, case, looks)


def _condition(life: Life, station: Station) -> list[Look]:
    world = life.world
    worse = Look(weighted(world.random, _WITH_RETINOPATHY if life.retinopathy else _CLEAR_SO_FAR))
    if life.script:
        worse = life.script.look
    elif worse is Look.FAINT and station.trusted:
        worse = Look.MODERATE
    elif worse is Look.HEALTHY and world.chance(station.poor / 12):
        worse = Look.POOR
    other = Look.HEALTHY
    if worse not in (Look.HEALTHY, Look.POOR, Look.FAINT):
        other = world.random.choice((worse, Look.MILD))
    if worse is not Look.POOR:
        life.retinopathy = worse is not Look.HEALTHY
    return world.random.sample([worse, other], 2)


def _file(life: Life, visit: Row, station: Station, picture: Picture, at: datetime) -> Row:
    row = life.world.writer.add(
        Photograph,
        visit_id=visit["id"],
        site_id=visit["site_id"],
        eye=picture.eye,
        field=picture.field,
        camera_id=station.camera,
        taken_at=at,
        received_at=at,
        uploaded_by_id=station.photographer,
        state=State.DONE,
        **picture.file,
    )
    life.world.writer.add(Analysis, photograph_id=row["id"], created_at=at, **picture.result)
    return row


@cache
def _blank_visit() -> Visit:
    return Visit()


@lru_cache(100_000)
def _machine_view(pictures: tuple[Picture, ...], ever_referable: bool) -> Row:
    material = Material(_blank_visit(), [picture.photograph for picture in pictures])
    fields, history = len(pictures) // 2, Circumstances(earlier_referable=ever_referable)
    return {
        "machine_verdict": material.verdict,
        "machine_referable": material.referable,
        "machine_score": material.score,
        "priority": material.priority,
        "model_version": material.model_version,
        "fields_judged": fields,
        "would_clear": material.may_clear(history, fields),
    }


def _sample(life: Life, case: Row, autonomous: bool) -> None:
    protocol, draw = life.world.cast.protocol, life.world.random.random()
    clearable = protocol.audit_share if autonomous else protocol.blind_share
    probability = clearable if case["would_clear"] else protocol.blind_share
    case.update(
        draw=draw,
        sampled=draw < probability,
        probability=probability,
        clearable_probability=clearable,
        thinned=autonomous and case["would_clear"],
    )
