"""What the workstation shows of one visit, and what it answers as the grader ticks."""

from typing import Any

from django.utils.translation import gettext as _

from screening.imaging.models import Field, Photograph, State
from screening.patients.models import Acuity, NotPhotographed
from screening.patients.models import Eye as Side
from screening.processing import viewing
from screening.protocols import grades
from screening.protocols.rules import Rules
from screening.review import grading, labels
from screening.review.forms.answer import AnswerForm
from screening.review.material import Material, analysis_of

_FIELD_ORDER = [Field.MACULA, Field.DISC, "", Field.OTHER, Field.ANTERIOR]


def answer_form(
    material: Material,
    rules: Rules,
    data: Any = None,
    *,
    draft: bool = False,
    kind: type[AnswerForm] = AnswerForm,
) -> AnswerForm:
    return kind(
        data,
        rules=rules,
        photographs=[photograph.pk for photograph in material.photographs],
        fixed=[side for side in Side.values if material.fixed_view(side)],
        draft=draft,
        auto_id=False,
    )


def pictures(material: Material, *, machine: bool) -> dict[str, Any]:
    """The context for `review/lightbox.html`: a column of photographs for each eye."""
    in_order = sorted(
        material.photographs, key=lambda each: _FIELD_ORDER.index(viewing.field_of(each))
    )
    panes: list[dict[str, Any]] = [
        {"picture": viewing.describe(each, machine=machine), "badges": _badges(each, machine)}
        for each in in_order
    ]
    columns = [
        {
            "title": title,
            "panes": [pane for pane in panes if pane["picture"]["eye"] == side],
            "missing": side and _why_missing(material, side),
        }
        for side, title in [*Side.choices, ("", _("Eye not stated"))]
    ]
    return {
        "columns": [column for column in columns if column["panes"] or column["missing"]],
        "pictures": [pane["picture"] for pane in panes],
    }


def acuities(material: Material) -> list[tuple[str, str, bool]]:
    """Each recorded acuity, with its eye and whether it is reduced."""
    records = [(label, material.visit.eye(side)) for side, label in Side.choices]
    return [
        (str(label), str(Acuity(record.acuity).label), record.acuity_reduced)
        for label, record in records
        if record.acuity
    ]


def machine_reasons(material: Material) -> list[tuple[str, list[str]]]:
    """Why the machine flagged each eye, without the repeats that two fields give."""
    found: dict[str, dict[str, None]] = {}
    for photograph in sorted(material.photographs, key=lambda each: each.eye, reverse=True):
        analysis = analysis_of(photograph)
        if analysis and analysis.verdict != "normal":
            eye = photograph.get_eye_display() or _("Eye not stated")
            found.setdefault(eye, {}).update(dict.fromkeys(analysis.line["reasons"]))
    return [(eye, list(reasons)) for eye, reasons in found.items() if reasons]


def derivation(material: Material, form: AnswerForm, rules: Rules) -> dict[str, str]:
    """Each answered eye's grade and, once both are answered, the outcome."""
    answer = form.answer
    derived = grading.derive(material, answer, rules)
    shown = {
        side: labels.describe_grade(grades.grade(eye), eye.view, rules.scheme)
        for side, eye in zip(Side.values, derived.eyes, strict=True)
        if form.answered(side)
    }
    if len(shown) == len(Side):
        plan = answer.override or derived.plan
        shown |= {"outcome": labels.describe_plan(plan), "tone": labels.TONES[plan.action]}
    return shown


def _why_missing(material: Material, side: str) -> str:
    reason = material.visit.eye(side).not_photographed
    return str(NotPhotographed(reason).label) if reason else _("Not photographed")


def _badges(photograph: Photograph, machine: bool) -> list[tuple[str, str]]:
    badges = [(_("Held: identity or eye in doubt"), "danger")] if photograph.held else []
    analysis = analysis_of(photograph)
    if not machine or photograph.field == Field.ANTERIOR:
        return badges
    if analysis is None:
        waiting = photograph.state == State.QUEUED
        return [*badges, (_("Being analysed") if waiting else _("Analysis failed"), "info")]
    words = analysis.get_verdict_display()
    if analysis.dr_grade:
        words = str(labels.ICDR[analysis.dr_grade])
    verdict = _("Machine: %(verdict)s") % {"verdict": words}
    return [*badges, (verdict, labels.VERDICT_TONES[analysis.verdict])]
