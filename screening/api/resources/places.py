"""The sites and cameras that other calls name."""

from django.db.models import QuerySet
from rest_framework import serializers

from screening.accounts.access import EVERYONE, allow
from screening.accounts.models import Site
from screening.api.base import Records
from screening.imaging.models import Camera


class SiteSerializer(serializers.ModelSerializer[Site]):
    class Meta:
        model = Site
        fields = ["code", "name"]


class CameraSerializer(serializers.ModelSerializer[Camera]):
    site = serializers.CharField(source="site.code")

    class Meta:
        model = Camera
        fields = ["name", "site", "make", "model", "serial"]


@allow(*EVERYONE)
class Sites(Records):
    """The token's sites."""

    queryset = Site.objects.none()
    serializer_class = SiteSerializer

    def get_queryset(self) -> QuerySet[Site]:
        return Site.objects.visible_to(self.user)


@allow(*EVERYONE)
class Cameras(Records):
    """The cameras in use at the token's sites."""

    queryset = Camera.objects.none()
    serializer_class = CameraSerializer

    def get_queryset(self) -> QuerySet[Camera]:
        return Camera.objects.visible_to(self.user).filter(active=True).select_related("site")
