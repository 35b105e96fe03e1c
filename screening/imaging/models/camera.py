"""A camera, and the signs by which its photographs are recognised."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from screening.accounts.scoping import SiteScopedQuerySet


class CameraQuerySet(SiteScopedQuerySet["Camera"]):
    pass


class Camera(models.Model):
    site = models.ForeignKey(
        "accounts.Site", models.PROTECT, related_name="cameras", verbose_name=_("site")
    )
    name = models.CharField(_("name"), max_length=100, unique=True)
    make = models.CharField(_("make"), max_length=100, blank=True)
    model = models.CharField(_("model"), max_length=100, blank=True)
    serial = models.CharField(_("serial number"), max_length=100, blank=True)
    ae_title = models.CharField(_("DICOM AE title"), max_length=16, blank=True)
    address = models.GenericIPAddressField(_("IP address"), null=True, blank=True)
    folder = models.CharField(_("folder name"), max_length=100, blank=True)
    name_pattern = models.CharField(_("file name pattern"), max_length=200, blank=True)
    active = models.BooleanField(_("in use"), default=True)

    objects = CameraQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
