"""What every resource shares: its user, its audit trail and its strictness about fields."""

from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request

from screening.accounts.access import MANAGERS, signed_in_user
from screening.accounts.models import Role, User
from screening.audit.log import record_looks

EDITORS = (Role.UPLOADER, *MANAGERS)
CLINICAL = (Role.OPHTHALMOLOGIST, *MANAGERS)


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
    """The body's values. A field that would be ignored is refused, so a typo loses nothing."""
    form = kind(data=request.data, context={"request": request}, **options)
    if isinstance(request.data, Mapping) and (unknown := set(request.data) - set(form.fields)):
        names = (name.encode(errors="replace").decode() for name in sorted(unknown))
        raise serializers.ValidationError({name: [_("There is no such field.")] for name in names})
    form.is_valid(raise_exception=True)
    return form.validated_data
