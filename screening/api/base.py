"""What every resource shares: its user, its audit trail and its strictness about fields."""

from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request

from screening.accounts.access import MANAGERS, signed_in_user
from screening.accounts.models import Role, User
from screening.audit.log import record_looks

CLINICAL = (Role.OPHTHALMOLOGIST, *MANAGERS)
_JSON_TYPES: dict[type, tuple[type, str]] = {
    serializers.BooleanField: (bool, "boolean"),
    serializers.IntegerField: (int, "integer"),
}


class Records(mixins.ListModelMixin, viewsets.GenericViewSet[Any]):
    """A list. Every person whose rows are shown gets a line in the audit log."""

    lookup_value_converter = "int"
    filterset_class: Any = None
    person = "patient_id"  # the attribute of a row that holds its person's key
    look = ""

    @property
    def user(self) -> User:
        return signed_in_user(self.request)

    def get_object(self) -> Any:
        row = super().get_object()
        self.note_look([row])
        return row

    def paginate_queryset(self, queryset: Any) -> Any:
        rows = super().paginate_queryset(queryset)
        self.note_look(rows or ())
        return rows

    def note_look(self, rows: Iterable[Any]) -> None:
        if self.look:
            record_looks(self.user, self.look, set(map(attrgetter(self.person), rows)) - {None})


def checked(kind: type[serializers.Serializer[Any]], request: Request, **options: Any) -> Any:
    """The body's values. What REST framework would ignore or convert is refused instead."""
    form = kind(data=request.data, context={"request": request}, **options)
    if isinstance(request.data, Mapping) and (faults := dict(_faults(form, request.data))):
        raise serializers.ValidationError(faults)
    form.is_valid(raise_exception=True)
    return form.validated_data


def _faults(
    form: serializers.Serializer[Any], body: Mapping[str, Any]
) -> Iterator[tuple[str, list[str]]]:
    """A mistyped name would lose its value, and an ID sent as a number has lost its zeros."""
    for name, value in body.items():
        field = form.fields.get(name)
        if field is None:
            yield name.encode(errors="replace").decode(), [_("There is no such field.")]
        elif field.read_only:
            yield name, [_("This field cannot be changed through the API.")]
        elif not (isinstance(body, QueryDict) or value is None):
            wanted, word = _JSON_TYPES.get(type(field), (str, "string"))
            if type(value) is not wanted:
                yield name, [_("Send this as a JSON %(type)s.") % {"type": word}]
