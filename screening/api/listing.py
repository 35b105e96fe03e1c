"""Paging and filtering, the same for every list."""

from typing import TYPE_CHECKING, Any

import django_filters
from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema_field
from rest_framework import exceptions, pagination, serializers

from screening.patients.models import Patient

if TYPE_CHECKING:
    from rest_framework.request import Request


class Pages(pagination.CursorPagination):
    """In order of id and without a total, so that the last page costs what the first does."""

    ordering = "id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 500

    def get_page_size(self, request: "Request") -> int:
        name = str(self.page_size_query_param)
        try:
            size = serializers.IntegerField(min_value=1, max_value=self.max_page_size)
            return int(size.run_validation(request.query_params.get(name, self.page_size)))
        except exceptions.ValidationError as error:
            raise exceptions.ValidationError({name: error.detail}) from None

    def decode_cursor(self, request: "Request") -> pagination.Cursor | None:
        cursor = super().decode_cursor(request)
        position = str(cursor.position or 0) if cursor else "0"
        if not position.isdecimal() or len(position) > 18:
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


class StrictFilters(DjangoFilterBackend):
    """A mistyped or empty filter is refused: ignoring it would answer with other people's rows."""

    def filter_queryset(self, request: "Request", queryset: QuerySet[Any], view: Any) -> Any:
        if view.detail:
            return queryset
        paging = {view.paginator.cursor_query_param, view.paginator.page_size_query_param}
        known = paging | set(view.filterset_class.base_filters if view.filterset_class else ())
        for name, values in request.query_params.lists():
            if name not in known:
                cause = _("There is no such filter. Use: %(known)s.")
                raise exceptions.ValidationError(
                    {name: [cause % {"known": ", ".join(sorted(known))}]}
                )
            if len(values) > 1 or not values[0].strip():
                raise exceptions.ValidationError({name: [_("Give this filter one value.")]})
        return super().filter_queryset(request, queryset, view)


class PersonFilter(django_filters.CharFilter):
    """By the register's ID, in any letter case. The ID of a merged record leads to the kept one."""

    def __init__(self, field_name: str, **options: Any) -> None:
        super().__init__(field_name, label="The person's ID in the register.", **options)

    def filter(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        if not value:
            return rows
        person = Patient.objects.identified_by(value)
        return rows.filter(**{self.field_name: person.pk}) if person else rows.none()


class DayFilter(django_filters.DateFilter):
    """ISO only: 01/02/2030 would mean another day in another locale."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, input_formats=["%Y-%m-%d"], **options)


@extend_schema_field(int)
class IdFilter(django_filters.NumberFilter):
    field_class = forms.IntegerField


class YesNoFilter(django_filters.TypedChoiceFilter):
    """Unlike the library's, it does not take a word that it cannot read for "either"."""

    def __init__(self, *args: Any, **options: Any) -> None:
        choices = [("true", "true"), ("false", "false")]
        super().__init__(*args, choices=choices, coerce="true".__eq__, **options)
