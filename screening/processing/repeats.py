"""The same picture twice: a twin within one visit counts once, and any other repeat is held."""

from django.db.models import Q
from django.utils.translation import gettext as _

from screening.imaging import holds
from screening.imaging.likeness import same_picture
from screening.imaging.models import HoldReason, Photograph
from screening.patients.pathway import visit_changed

_RECENT = 5000  # a re-encoded copy is sought among this many arrivals, an identical one among all


def settle(photograph: Photograph) -> None:
    """Deal with every earlier copy of this picture. The caller tells the pathway of its visit."""
    for copy in copies_of(photograph):
        if photograph.set_aside_at:
            return
        if spare := _spare_twin(photograph, copy):
            holds.put_aside(spare, None, _("Another file holds the same photograph."))
            if spare is copy and copy.visit:
                visit_changed(copy.visit)
        elif photograph.visit and copy.visit and not _settled_before(photograph):
            hold_both(photograph, copy)


def hold_both(photograph: Photograph, copy: Photograph) -> None:
    """Nothing tells which of the two is filed rightly, unless it is one eye's older picture."""
    if photograph.patient_pk != copy.patient_pk:
        detail = _("The same picture is filed under another person.")
    elif photograph.visit_id == copy.visit_id:
        detail = _("The same picture is filed under both eyes.")
    else:
        holds.place(photograph, HoldReason.DUPLICATE, _("It is a picture from another visit."))
        return
    holds.place(photograph, HoldReason.DUPLICATE, detail)
    holds.place(copy, HoldReason.DUPLICATE, detail)
    if copy.visit:
        visit_changed(copy.visit)


def copies_of(photograph: Photograph) -> list[Photograph]:
    others = Photograph.objects.exclude(pk=photograph.pk)
    same = Q(sha256=photograph.sha256)
    if photograph.likeness:
        nearby = [
            *others.order_by("-pk").values_list("pk", "likeness")[:_RECENT],
            *others.filter(visit__patient=photograph.patient_pk or 0).values_list("pk", "likeness"),
        ]
        alike = [pk for pk, likeness in nearby if same_picture(photograph.likeness, likeness)]
        same |= Q(likeness=photograph.likeness) | Q(pk__in=alike)
    return list(others.current().filter(same).select_related("visit").order_by("pk"))


def _spare_twin(one: Photograph, other: Photograph) -> Photograph | None:
    """The one that can go without losing anything said about the picture, if there is one."""
    if one.eye and other.eye and one.eye != other.eye:
        return None
    for spare, kept in ((one, other), (other, one)):
        adds_no_id = spare.stated_identifier in ("", kept.stated_identifier)
        nameless = spare.visit is None and adds_no_id and spare.site_id == kept.site_id
        together = spare.visit_id is not None and spare.visit_id == kept.visit_id
        if (together or nameless) and (kept.eye or not spare.eye) and not _doubted(spare):
            return spare
    return None


def _doubted(photograph: Photograph) -> bool:
    """A twin's tags may be the only sign that both are under the wrong person."""
    return photograph.holds.filter(resolved_at=None, reason=HoldReason.IDENTITY_MISMATCH).exists()


def _settled_before(photograph: Photograph) -> bool:
    return photograph.holds.filter(reason=HoldReason.DUPLICATE, resolved_by__isnull=False).exists()
