"""The models that are installed, and the comparison that comes before a switch."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from analysis.pipeline import EngineError
from screening.accounts.access import SignedInRequest, allow
from screening.accounts.models import Role
from screening.operations.engines import locating, switching
from screening.operations.engines.comparison import compare
from screening.operations.forms import ModelFileForm
from screening.operations.models import InstalledModel
from screening.operations.status import status
from screening.ui.actions import errors_onto, reporting


@allow(Role.ADMIN)
def models(request: SignedInRequest) -> HttpResponse:
    form = ModelFileForm({}, request.FILES) if request.method == "POST" else ModelFileForm()
    if form.is_valid():
        sent = form.cleaned_data["file"]
        with errors_onto(form), NamedTemporaryFile() as file:
            file.writelines(sent.chunks())
            file.flush()
            switching.install(Path(file.name), sent.name, request.user)
            messages.success(request, _("Installed. Run it in shadow to see how it does."))
            return redirect("operations:models")
    context = {
        "form": form,
        "installed": InstalledModel.objects.select_related("installed_by").order_by("-pk"),
        "in_service": locating.in_service(),
        "shipped_version": locating.shipped_version(),
        "shipped_engine": locating.shipped_engine(),
    }
    return render(request, "operations/models.html", context)


@allow(Role.ADMIN)
@require_POST
def shadow(request: SignedInRequest) -> HttpResponse:
    """Without a version, stop."""
    if (model := _named(request.POST)) is None:
        switching.stop_shadow(request.user)
        return redirect("operations:models")
    with reporting(request, _("It runs in shadow whenever no new photograph is waiting.")):
        switching.start_shadow(model, request.user)
    return redirect(f"{reverse('operations:compare')}?version={model.version}")


@allow(Role.ADMIN)
def comparison(request: SignedInRequest) -> HttpResponse:
    model, current, blind = _named(request.GET), locating.in_service(), "blind" in request.GET
    if model is None or model == current:
        return redirect("operations:models")
    try:
        found = compare(model, blind=blind)
    except EngineError as error:
        messages.error(request, str(error))
        return redirect("operations:models")
    context = {
        "model": model,
        "current": switching.version_of(current),
        "comparison": found,
        "blind": blind,
        "waiting": status().shadow_waiting,
    }
    return render(request, "operations/comparison.html", context)


@allow(Role.ADMIN)
def switch(request: SignedInRequest) -> HttpResponse:
    """Without a version, to the model that came with Sightline."""
    model = _named(request.GET)
    if request.method == "POST":
        with reporting(request, _("It is in service from the next photograph.")):
            switching.switch(model, request.user)
        return redirect("operations:models")
    context = {
        "title": _("Put %(model)s in service") % {"model": model or switching.version_of(None)},
        "intro": _(
            "It will analyse every photograph from now on. Earlier results stay as they are."
            " Every camera loses its autonomy, and must earn it again with this model."
        ),
        "form": "",
        "submit": _("Put it in service"),
        "cancel_url": reverse("operations:models"),
    }
    return render(request, "components/form_page.html", context)


def _named(values: QueryDict) -> InstalledModel | None:
    version = values.get("version", "").replace("\0", " ")
    return get_object_or_404(InstalledModel, version=version) if version else None
