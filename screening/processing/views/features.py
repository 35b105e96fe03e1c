"""Vessel features: across one person's visits, and as a table to download."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from analysis.vasculature.catalogue import FEATURE_NAMES, FEATURES
from screening.accounts.access import EVERYONE, MANAGERS, SignedInRequest, allow
from screening.audit.log import record, record_look
from screening.patients.models import Patient
from screening.patients.pathway import machine_result_hidden
from screening.processing import trends
from screening.processing.models import Analysis
from screening.tables.responses import table_response

_COLUMNS = {
    "patient_id": "photograph__visit__patient__identifier",
    "date": "photograph__visit__date",
    "photograph": "photograph_id",
    "eye": "photograph__eye",
    "field": "photograph__field",
    "centring": "line__centring",
    **{name: name for name in ("modality", "engine", "model_version", "verdict")},
}


@allow(*EVERYONE)
def over_time(request: SignedInRequest, pk: int) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), pk=pk)
    record_look(request.user, "features.viewed", patient=patient)
    analyses = _of_person(request, patient).select_related("photograph__visit")
    context = {"patient": patient, "all_series": trends.series_of(list(analyses))}
    return render(request, "processing/features.html", {**context, "features": FEATURES})


@allow(*EVERYONE)
def export_person(request: SignedInRequest, pk: int) -> StreamingHttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), pk=pk)
    record(request.user, "features.exported", patient=patient)
    return _table(request, _of_person(request, patient))


@allow(*MANAGERS)
def export_all(request: SignedInRequest) -> StreamingHttpResponse:
    record(request.user, "features.exported")
    return _table(request, _trusted(request))


def _trusted(request: SignedInRequest) -> QuerySet[Analysis]:
    """A held photograph may be of someone else."""
    return (
        Analysis.objects.visible_to(request.user)
        .filter(photograph__held=False, photograph__set_aside_at=None)
        .defer("vessel_pattern")
        .order_by("pk")
    )


def _of_person(request: SignedInRequest, patient: Patient) -> QuerySet[Analysis]:
    shown = [one for one in patient.visits.all() if not machine_result_hidden(request.user, one)]
    return _trusted(request).filter(photograph__visit__in=shown)


def _table(request: SignedInRequest, analyses: QuerySet[Analysis]) -> StreamingHttpResponse:
    """A feature that was not measurable is an empty cell."""

    def rows() -> Iterable[list[object]]:
        for *facts, values in analyses.values_list(*_COLUMNS.values(), "line__features").iterator():
            yield [*facts, *map((values or {}).get, FEATURE_NAMES)]

    header = [*_COLUMNS, *FEATURE_NAMES]
    return table_response("vessel-features", header, rows(), request.GET.get("format", "csv"))
