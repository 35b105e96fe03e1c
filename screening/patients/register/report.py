"""An import's plan in words, row by row."""

from collections.abc import Iterator
from typing import Any

from django.utils.formats import localize
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from screening.patients.models import Patient
from screening.patients.register.plan import CHUNK, Plan, Remark


def added(plan: Plan) -> Iterator[Remark]:
    for entry in plan.added:
        values = entry.values
        name = f"{values.get('given_name', '')} {values['family_name']}".strip()
        yield Remark(entry.row, values["identifier"], _person(name, values["date_of_birth"]))


def changed(plan: Plan) -> Iterator[Remark]:
    for change in plan.changed:
        parts = [_difference(name, *values) for name, values in change.fields.items()]
        yield Remark(change.row, change.identifier, "; ".join(parts))


def absent(plan: Plan) -> Iterator[Remark]:
    for start in range(0, len(plan.absent), CHUNK):
        for person in Patient.objects.filter(pk__in=plan.absent[start : start + CHUNK]):
            yield Remark(0, person.identifier, _person(person.full_name, person.date_of_birth))


def sections(plan: Plan) -> list[tuple[str, int, Iterator[Remark]]]:
    """Each heading with its number of rows, and the rows."""
    return [
        (_("Refused"), len(plan.refused), iter(plan.refused)),
        (_("Left as the register has it"), len(plan.notes), iter(plan.notes)),
        (_("On the register but not on this list"), len(plan.absent), absent(plan)),
        (_("To change"), len(plan.changed), changed(plan)),
        (_("To add"), len(plan.added), added(plan)),
    ]


def _person(name: str, born: Any) -> str:
    return _("%(name)s, born %(born)s") % {"name": name, "born": localize(born)}


def _difference(name: str, before: Any, after: Any) -> str:
    field: Any = Patient._meta.get_field(name)
    words = {True: _("Yes"), False: _("No"), "": "—", None: "—", **dict(field.flatchoices)}
    before, after = (localize(words.get(value, value)) for value in (before, after))
    return f"{capfirst(field.verbose_name)}: {before} → {after}"
