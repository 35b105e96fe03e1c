"""After a merge is undone, nothing says whose photographs were taken while it stood."""

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from screening.imaging import holds
from screening.imaging.models import Hold, HoldReason, Photograph
from screening.patients.models import Merge, Patient
from screening.patients.pathway import visit_changed


def hold_photographs(patient: Patient, undone: Merge) -> None:
    """Each is held once, so that settling it lasts."""
    reason = HoldReason.IDENTITY_MISMATCH
    asked = Hold.objects.filter(
        photograph=OuterRef("pk"), reason=reason, created_at__gte=undone.undone_at
    )
    doubtful = Photograph.objects.current().filter(
        ~Exists(asked),
        visit__patient=patient,
        received_at__gt=undone.merged_at,
        received_at__lte=undone.undone_at,
    )
    photographs = list(doubtful.select_related("visit"))
    for photograph in photographs:
        holds.place(photograph, reason, _("It came while two people's records were merged."))
    for visit in {photograph.visit for photograph in photographs if photograph.visit}:
        visit_changed(visit)
