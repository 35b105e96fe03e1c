"""Choose graded photographs, and download them without identity."""

from django.http import HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render

from screening.accounts.access import MANAGERS, SignedInRequest, allow
from screening.integrations.forms import MOST_IN_A_DOWNLOAD, ResearchForm
from screening.integrations.research.export import Export
from screening.tables.zipping import zipped


@allow(*MANAGERS)
def research(request: SignedInRequest) -> HttpResponseBase:
    """Counting stops just past the limit, so the page is as quick for a region as for a clinic."""
    form = ResearchForm(request.user, request.GET)
    chosen = form.photographs() if form.is_valid() else None
    people = (
        list(chosen.values_list("visit__patient", flat=True)[: MOST_IN_A_DOWNLOAD + 1])
        if chosen is not None
        else []
    )
    too_many = len(people) > MOST_IN_A_DOWNLOAD
    if request.method == "POST" and chosen is not None and people and not too_many:
        return StreamingHttpResponse(
            zipped(Export(chosen, request.user).files()),
            content_type="application/zip",
            headers={"Content-Disposition": 'attachment; filename="research-export.zip"'},
        )
    context = {
        "form": form,
        "photographs": len(people),
        "people": len(set(people)),
        "too_many": too_many,
        "most": MOST_IN_A_DOWNLOAD,
    }
    return render(request, "integrations/research.html", context)
