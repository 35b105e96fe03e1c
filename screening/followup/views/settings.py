"""The wording of letters, the timings of recall, and where referrals go."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.accounts.models import Site
from screening.followup.failsafe.settings import save_setting
from screening.followup.forms import HospitalForm, RulesForm, WordingForm
from screening.followup.letters import wording
from screening.followup.models import Hospital, LetterKind, LetterTemplate, RecallRules
from screening.ui.actions import errors_onto


@allow(*MANAGERS)
def wordings(request: SignedInRequest) -> HttpResponse:
    own = list(LetterTemplate.objects.order_by("language"))
    kinds = [(kind, [row.language for row in own if row.kind == kind]) for kind in LetterKind]
    return render(request, "followup/wordings.html", {"kinds": kinds})


@allow(*MANAGERS)
def edit_wording(request: SignedInRequest, kind: str) -> HttpResponse:
    if kind not in LetterKind.values:
        raise Http404
    language = " ".join(request.GET.get("language", "").replace("\0", "").split())[:50]
    if "restore" in request.POST:
        wording.restore_wording(kind, language, by=request.user)
        messages.success(request, _("The standard wording is back."))
        return redirect("followup:wordings")
    form = WordingForm(request.POST or None, initial=wording.wording_for(kind, language)._asdict())
    if form.is_valid():
        with errors_onto(form):
            wording.save_wording(kind, language, **form.cleaned_data, by=request.user)
            messages.success(request, _("The wording was saved."))
            return redirect("followup:wordings")
    context = {
        "form": form,
        "kind": LetterKind(kind),
        "language": language,
        "placeholders": wording.placeholders(kind),
        "needs": wording.STANDARD[kind].needs,
    }
    return render(request, "followup/wording.html", context)


def _saved(request: SignedInRequest, form: RulesForm | HospitalForm) -> HttpResponse:
    save_setting(form.instance, form.changed_data, by=request.user)
    messages.success(request, _("The settings were saved."))
    return redirect("followup:rules")


@allow(*MANAGERS)
def rules(request: SignedInRequest) -> HttpResponse:
    form = RulesForm(request.POST or None, instance=RecallRules.current())
    if form.is_valid():
        return _saved(request, form)
    sites = Site.objects.visible_to(request.user).select_related("hospital")
    return render(request, "followup/rules.html", {"form": form, "sites": sites})


@allow(*MANAGERS)
def hospital(request: SignedInRequest, pk: int) -> HttpResponse:
    site = get_object_or_404(Site.objects.visible_to(request.user), pk=pk)
    named = Hospital.objects.filter(site=site).first()
    form = HospitalForm(request.POST or None, instance=named or Hospital(site=site))
    if form.is_valid():
        return _saved(request, form)
    title = _("Where referrals from %s go") % site
    context = {"form": form, "title": title, "cancel_url": reverse("followup:rules")}
    return render(request, "components/form_page.html", context)
