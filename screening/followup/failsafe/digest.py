"""Each morning's email of what is overdue. It holds counts and links, and names nobody."""

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.accounts.models import Role, User
from screening.followup.failsafe.desk import needing_attention, sheets
from screening.followup.letters.emailing import send_mail
from screening.followup.models import Digest, ListSetting
from screening.followup.retrying import Withdrawn, deliver_due
from screening.review.models import AutonomyChange

HOUR = 7


def send_digests() -> None:
    """The sweeper's duty. A digest goes even when nothing is late, so silence means a fault."""
    now = timezone.localtime()
    if not settings.MAIL_CONFIGURED or now.hour < HOUR:
        return
    readers = User.objects.filter(
        Q(role=Role.COORDINATOR) | Q(role=Role.ADMIN, pk__in=ListSetting.objects.values("owner")),
        is_active=True,
    ).exclude(email="")
    unwritten = readers.exclude(pk__in=Digest.objects.filter(day=now.date()).values("user"))
    Digest.objects.bulk_create(
        [Digest(user=user, day=now.date()) for user in unwritten], ignore_conflicts=True
    )
    deliver_due(Digest.objects.select_related("user"), _send)


def _send(digest: Digest) -> None:
    user = digest.user
    if digest.day != timezone.localdate() or not user.is_active:
        raise Withdrawn(_("It was no longer needed."))
    late = needing_attention(sheets(user).values())
    totals = {
        "overdue": sum(sheet.counts.overdue for sheet in late),
        "urgent": sum(sheet.counts.pressing for sheet in late),
    }
    context = {
        "late": late,
        "day": digest.day,
        "base_url": settings.BASE_URL,
        "withdrawals": AutonomyChange.objects.visible_to(user).unacknowledged(),
    }
    subject = _("Eye screening: %(overdue)d overdue, %(urgent)d urgent") % totals
    text = render_to_string("followup/digest.txt", context)
    send_mail(EmailMessage(subject, text, to=[user.email]))
