"""Photographs: sending one, and reading what the machine made of it."""

from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import mixins, parsers, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from screening.accounts.access import EVERYONE, allow, signed_in_user
from screening.api.base import Records, checked
from screening.api.errors import Conflict, TooLarge
from screening.api.listing import IdFilter, PersonFilter
from screening.imaging import derivatives
from screening.imaging.models import Camera, Field, Hold, Photograph, Source, State
from screening.imaging.views import files
from screening.patients.models import Eye
from screening.patients.pathway import machine_result_hidden
from screening.processing import layers, upload
from screening.processing.identity import Claim
from screening.processing.models import Analysis

STATUSES = [*State.values, "held"]
_FORM_BYTES = 100_000  # room for the fields that travel with the largest file
_CLOCK_ERROR = timedelta(hours=1)
_OLDEST_YEAR = 1990


class HoldSerializer(serializers.ModelSerializer[Hold]):
    class Meta:
        model = Hold
        fields = ["reason", "detail"]


_HOLD = HoldSerializer()


class ImageSerializer(serializers.ModelSerializer[Photograph]):
    patient_id = serializers.CharField(
        source="visit.patient.identifier",
        allow_null=True,
        help_text="Null while the ID that it came with is not on the register.",
    )
    stated_patient_id = serializers.CharField(source="stated_identifier", allow_blank=True)
    camera = serializers.CharField(source="camera.name", allow_null=True)
    status = serializers.ChoiceField(STATUSES)
    holds = serializers.SerializerMethodField()
    analysis = serializers.SerializerMethodField()
    layers = serializers.SerializerMethodField()

    class Meta:
        model = Photograph
        fields = [
            *("id", "status", "patient_id", "stated_patient_id", "visit", "eye", "field"),
            *("camera", "source", "taken_at", "received_at", "file_name", "format", "width"),
            *("height", "sha256", "holds", "set_aside_at", "layers", "analysis"),
        ]

    @extend_schema_field(HoldSerializer(many=True))
    def get_holds(self, photograph: Photograph) -> Any:
        holds = photograph.holds.all() if photograph.held else ()
        return [_HOLD.to_representation(hold) for hold in holds if not hold.resolved_at]

    @extend_schema_field({"type": "object", "nullable": True})
    def get_analysis(self, photograph: Photograph) -> Any:
        """A line of `sightline analyse`. Null until analysed, and for a blind grader."""
        analysis = _shown(self.context["request"], photograph)
        return analysis.line if analysis else None

    def get_layers(self, photograph: Photograph) -> list[str]:
        analysis = _shown(self.context["request"], photograph)
        return list(analysis.layers) if analysis else []


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(allow_empty_file=True)
    patient_id = serializers.CharField(max_length=64)
    eye = serializers.ChoiceField(
        Eye.choices, required=False, help_text="Without it, the file must say, or it is held."
    )
    field = serializers.ChoiceField(Field.choices, required=False)
    taken_at = serializers.DateTimeField(
        required=False, help_text="It picks the visit's day. Default: today's visit."
    )
    camera = serializers.CharField(required=False, help_text="The name of a listed camera.")
    bulk = serializers.BooleanField(
        default=False, help_text="Analyse it after the photographs of people still at a camera."
    )

    def validate_taken_at(self, moment: datetime) -> datetime:
        if moment.year < _OLDEST_YEAR or moment > timezone.now() + _CLOCK_ERROR:
            raise serializers.ValidationError(_("Give a time between 1990 and now."))
        return moment

    def validate_camera(self, name: str) -> Camera:
        cameras = Camera.objects.visible_to(signed_in_user(self.context["request"]))
        if camera := cameras.filter(active=True, name__iexact=name).first():
            return camera
        raise serializers.ValidationError(_("No camera in use at your sites has this name."))


class ImageFilters(django_filters.FilterSet):
    patient_id = PersonFilter("visit__patient")
    visit = IdFilter("visit__pk")
    status = django_filters.ChoiceFilter(method="having", choices=[(s, s) for s in STATUSES])
    received_since = django_filters.IsoDateTimeFilter("received_at", "gte")

    class Meta:
        model = Photograph
        fields = ["eye", "source", "sha256"]

    def having(self, images: QuerySet[Photograph], name: str, status: str) -> QuerySet[Photograph]:
        if status == "held":
            return images.filter(pk__in=Hold.objects.open().values("photograph"))
        return images.filter(held=False, state=status)


# Programs poll one image many times a second, so only the columns that are shown are fetched.
_SHOWN = Photograph.objects.select_related("visit__patient", "camera", "analysis").only(
    *(field.name for field in Photograph._meta.concrete_fields),
    *("visit__patient__identifier", "camera__name", "analysis__line", "analysis__layers"),
)


@allow(*EVERYONE)
class Images(mixins.RetrieveModelMixin, Records):
    """Photographs. A held one waits for a person to settle whose it is, and is analysed too."""

    queryset = Photograph.objects.none()
    serializer_class = ImageSerializer
    filterset_class = ImageFilters
    parser_classes = [parsers.MultiPartParser]
    person, look = "patient_pk", "photographs.viewed"

    def get_queryset(self) -> QuerySet[Photograph]:
        images = _SHOWN.visible_to(self.user)
        return images if self.detail else images.prefetch_related("holds")

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that asks for a picture by its media type still gets refusals as JSON."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(request=UploadSerializer, responses={201: ImageSerializer, 200: ImageSerializer})
    def create(self, request: Request) -> Response:
        """Store a photograph in that day's visit. Once this answers, it cannot be lost.

        The same file sent again answers 200 with the same `id`. An unknown ID is held.
        """
        from analysis.reading import MAX_BYTES, Refusal, UnreadableError

        if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_BYTES + _FORM_BYTES:
            raise TooLarge({"file": [str(UnreadableError(Refusal.TOO_LARGE))]})
        sent = checked(UploadSerializer, request)
        claim = Claim(
            identifier=sent["patient_id"],
            eye=sent.get("eye", ""),
            field=sent.get("field", ""),
            taken_at=sent.get("taken_at"),
        )
        accepted = upload.accept(
            upload.Arrival(
                sent["file"],
                Source.API,
                user=self.user,
                claim=claim,
                camera=sent.get("camera"),
                bulk=sent["bulk"],
            )
        )
        image = self.get_queryset().filter(pk=accepted.photograph.pk).first()
        if image is None:
            raise Conflict(_("This file is already stored, and has been moved to another site."))
        status = HTTPStatus.CREATED if accepted.created else HTTPStatus.OK
        return Response(self.get_serializer(image).data, status)

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True)
    def original(self, request: Any, pk: int) -> HttpResponseBase:
        """The file as it arrived, tags and all."""
        return files.original(request, pk)

    @extend_schema(
        parameters=[OpenApiParameter("kind", location="path", enum=derivatives.KINDS)],
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
    )
    @action(detail=True, url_path="pictures/<slug:kind>")
    def picture(self, request: Any, pk: int, kind: str) -> HttpResponse:
        """An upright JPEG without tags: 320 pixels, 1,600 pixels or full size."""
        return files.picture(request, pk, kind)

    @extend_schema(responses={(200, "image/png"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="layers/<slug:name>")
    def layer(self, request: Request, pk: int, name: str) -> HttpResponse:
        """One of the image's `layers`: a transparent PNG to stretch over the picture."""
        analysis = _shown(request, self.get_object())
        if analysis is None or name not in analysis.layers:
            raise Http404
        return HttpResponse(layers.png(analysis, name), "image/png")


def _shown(request: Request, photograph: Photograph) -> Analysis | None:
    analysis: Analysis | None = getattr(photograph, "analysis", None)
    return None if analysis and machine_result_hidden(request.user, photograph.visit) else analysis
