"""A person is offered screening, twice if need be, and comes or does not."""

from datetime import date, timedelta

from screening.demo.history.world import Life
from screening.demo.history.writer import Row
from screening.followup.models import (
    Appointment,
    Attendance,
    CallKind,
    Invitation,
    LetterKind,
    OfferResult,
)


def call(life: Life, kind: CallKind, invited_on: date) -> tuple[date, bool]:
    """The day that the call ended, which may be still to come, and whether they came."""
    world = life.world
    for offer in (1, 2):
        invitation = life.add(
            Invitation, kind=kind, due_on=life.row["due_on"], offer=offer, invited_on=invited_on
        )
        life.audit(world.cast.coordinator.pk, "invitation.made", world.moment(invited_on, 15))
        comes = world.chance(life.willingness + 0.2 * (kind != CallKind.ROUTINE))
        booked = comes or world.chance(0.6)
        day = world.clinic_day(life.place, world.after(invited_on + timedelta(8), 16, slips=0))
        if not booked:
            day = world.after(day, 10, slips=0.3)
        if day >= world.detailed_since:
            _paperwork(life, invitation, day if booked else None, comes)
        if day >= world.today:
            return day, False
        missed = OfferResult.NOT_ATTENDED if booked else OfferResult.NO_ANSWER
        invitation.update(closed_on=day, result=OfferResult.ATTENDED if comes else missed)
        if comes:
            return day, True
        invited_on = day
    return invited_on, False


def _paperwork(life: Life, invitation: Row, day: date | None, comes: bool) -> None:
    world, invited_on = life.world, invitation["invited_on"]
    about = {"invitation_id": invitation["id"]}
    if day is not None:
        appointment = life.add(
            Appointment,
            slot_id=world.slot(life.place, day, invitation["kind"])["id"],
            booked_at=world.moment(invited_on, 15),
            **about,
        )
        if day < world.today:
            appointment["state"] = Attendance.ATTENDED if comes else Attendance.NOT_ATTENDED
            appointment["closed_at"] = world.moment(day, 14)
        about["appointment_id"] = appointment["id"]
    kind = LetterKind.INVITATION if invitation["offer"] == 1 else LetterKind.SECOND_OFFER
    letter = life.letter(kind, invited_on, world.after(invited_on, 2, slips=0), **about)
    returned_on = invited_on + timedelta(9)
    if not comes and returned_on < world.today and world.chance(0.08):
        settled_on = world.after(returned_on, 14, slips=0.3)
        letter["returned_on"] = returned_on
        letter["return_settled_on"] = settled_on if settled_on < world.today else None
