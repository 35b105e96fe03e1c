"""List cameras, describe one, and try its pattern on a file's name."""

from collections import Counter

from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import User
from screening.imaging import cameras, names
from screening.imaging.forms import CameraForm
from screening.imaging.models import Camera, Field, Photograph
from screening.patients.models import Eye

_RECENT = 2000


@allow(*MANAGERS)
def camera_list(request: SignedInRequest) -> HttpResponse:
    latest = Photograph.objects.filter(camera=OuterRef("pk")).order_by("-pk")
    known = list(
        Camera.objects.visible_to(request.user)
        .select_related("site")
        .annotate(last_used=Subquery(latest.values("received_at")[:1]))
    )
    context = {"cameras": known, "strangers": _strangers(request.user, known)}
    return render(request, "imaging/cameras.html", context)


def _strangers(user: User, known: list[Camera]) -> list[tuple[tuple[str, ...], int]]:
    """The make, model and serial in recent photographs that no camera here would claim."""
    in_use = [camera for camera in known if camera.active]
    recent = Photograph.objects.visible_to(user).order_by("-pk").values_list("camera", "device")
    return Counter(
        tuple(device.get(sign, "") for sign in cameras.SIGNS)
        for camera, device in recent[:_RECENT]
        if device and not camera and not cameras.recognise(in_use, device, "")
    ).most_common(20)


@allow(*MANAGERS)
def edit(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    if pk is None:
        signs = {sign: request.GET.get(sign, "") for sign in cameras.SIGNS}
        camera = Camera(site=request.user.home_site, name=signs["model"], **signs)
    else:
        camera = get_object_or_404(Camera.objects.visible_to(request.user), pk=pk)
    title = camera.name if pk else _("Add a camera")
    form = CameraForm(request.user, request.POST or None, instance=camera)
    if form.is_valid():
        cameras.save_camera(request.user, camera, form.changed_data)
        messages.success(request, _("%(name)s was saved.") % {"name": camera.name})
        return redirect("imaging:cameras")
    intro = _(
        "Only the name is needed. The rest lets Sightline recognise its photographs without"
        " being told."
    )
    context = {
        "form": form,
        "title": title,
        "intro": intro,
        "cancel_url": reverse("imaging:cameras"),
    }
    return render(request, "imaging/camera_form.html", context)


@allow(*MANAGERS)
def try_pattern(request: SignedInRequest) -> HttpResponse:
    """Answers a POST, since the name tried may be a real person's."""
    pattern, example = (
        request.POST.get(key, "").strip()[:500] for key in ("name_pattern", "example")
    )
    try:
        named = names.read(example, pattern)
    except names.PatternError as error:
        return render(request, "imaging/pattern_trial.html", {"error": error})
    context = {
        "example": example,
        "named": named,
        "eye": named.eye and Eye(named.eye).label,
        "field": named.field and Field(named.field).label,
    }
    return render(request, "imaging/pattern_trial.html", context)
