"""Makes a programme several times larger, by giving each history to more people, in SQL."""

from random import Random

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import F, Max

from screening.demo.history import people
from screening.demo.history.programme import stamp_fingerprints
from screening.demo.history.writer import Writer
from screening.followup.models import Obligation
from screening.patients.models import Patient
from screening.reports.models import Tally
from screening.review.models import Case

# Each table, with the column that a working programme's rows would be in the order of.
HISTORY = {
    "patients.Visit": "date",
    "patients.DueChange": "set_on",
    "patients.StatusChange": "effective_on",
    "imaging.Photograph": "received_at",
    "processing.Analysis": "created_at",
    "review.Case": "opened_at",
    "review.Slot": "queued_at",
    "review.Grade": "submitted_at",
    "review.EyeGrade": "id",
    "followup.Clinic": "day",
    "followup.Slot": "starts_at",
    "followup.Invitation": "invited_on",
    "followup.Appointment": "booked_at",
    "followup.Letter": "created_at",
    "followup.Outcome": "decided_at",
    "followup.Obligation": "id",
    "followup.Referral": "raised_at",
    "followup.ReferralStep": "recorded_at",
    "followup.SlitLampResult": "id",
    "followup.SlitLampEye": "id",
    "reports.Fact": "day",
}


@transaction.atomic
def multiply(copies: int) -> None:
    order = {apps.get_model(label): column for label, column in HISTORY.items()}
    last = {
        model: model._base_manager.aggregate(last=Max("pk"))["last"] or 0
        for model in (Patient, *order)
    }
    with connection.cursor() as cursor:
        # Checking keys and keeping indexes row by row costs far more than doing so once after.
        cursor.execute("SET LOCAL maintenance_work_mem = '1GB'; SET LOCAL work_mem = '256MB'")
        rebuild = _drop_keys_and_indexes(cursor, [model._meta.db_table for model in last])
        _more_people(copies)
        for model, column in order.items():
            fields = model._meta.concrete_fields
            steps = [last.get(model if f.primary_key else f.related_model) for f in fields]
            names = [connection.ops.quote_name(field.column) for field in fields]
            values = [
                f"{name} + copy * {step}" if step else name
                for name, step in zip(names, steps, strict=True)
            ]
            table = model._meta.db_table
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(names)}) SELECT {', '.join(values)} FROM"
                f' (SELECT * FROM {table} ORDER BY "{column}") AS original,'
                f" LATERAL generate_series(1, {copies - 1} + 0 * id::integer) AS copy"
            )
        for statement in [*rebuild, *connection.ops.sequence_reset_sql(no_style(), list(order))]:
            cursor.execute(statement)
        cursor.execute("ANALYZE")
    Tally.objects.update(count=F("count") * copies)
    stamp_fingerprints(Case.objects.filter(visit__in=Obligation.objects.open().values("visit")))


def _more_people(copies: int) -> None:
    random, originals = Random(copies), list(Patient.objects.order_by("pk").values())
    writer = Writer()
    for copy in range(1, copies):
        for row in originals:
            number = row["id"] + copy * len(originals)
            writer.add(Patient, **row | people.identity(random, number, row["sex"]))
        writer.flush()


def _drop_keys_and_indexes(cursor, tables: list[str]) -> list[str]:
    """Returns the statements that put them back."""
    cursor.execute(
        "SELECT conrelid::regclass, conname, pg_get_constraintdef(oid) FROM pg_constraint"
        " WHERE contype = 'f' AND conrelid::regclass::text = ANY(%s)",
        [tables],
    )
    keys = cursor.fetchall()
    cursor.execute(
        "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = ANY(%s)"
        " AND indexname NOT IN (SELECT conname FROM pg_constraint)",
        [tables],
    )
    indexes = cursor.fetchall()
    for table, name, _ in keys:
        cursor.execute(f'ALTER TABLE {table} DROP CONSTRAINT "{name}"')
    for name, _ in indexes:
        cursor.execute(f'DROP INDEX "{name}"')
    return [definition for _, definition in indexes] + [
        f'ALTER TABLE {table} ADD CONSTRAINT "{name}" {definition} NOT VALID'
        for table, name, definition in keys
    ]
