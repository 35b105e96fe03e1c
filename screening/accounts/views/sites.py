"""The admin's pages for sites."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from screening.accounts import services
from screening.accounts.access import SignedInRequest, allow
from screening.accounts.forms import SiteForm
from screening.accounts.models import Role, Site


@allow(Role.ADMIN)
def index(request: SignedInRequest) -> HttpResponse:
    sites = Site.objects.annotate(staff=Count("users", filter=Q(users__is_active=True)))
    context = {"default": Site.objects.default(), "sites": sites.order_by("name")}
    return render(request, "accounts/sites.html", context)


@allow(Role.ADMIN)
def edit(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    site = None if pk is None else get_object_or_404(Site, pk=pk)
    title = site.name if site else _("Add a site")
    form = SiteForm(request.POST if request.method == "POST" else None, instance=site)
    if form.is_valid():
        services.save_site(form.instance, by=request.user)
        messages.success(request, _("Saved %(site)s.") % {"site": form.instance})
        return redirect("accounts:sites")
    context = {"form": form, "title": title, "cancel_url": reverse("accounts:sites")}
    return render(request, "components/form_page.html", context)
