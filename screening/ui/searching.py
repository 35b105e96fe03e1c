"""Searches are posted, so that no name is left in a browser's history or a proxy's log."""

from django.http import HttpRequest

AGAIN = "found"
"""In an address, stands for the words last posted to that page, which the session keeps."""
_KEPT = "last_search"


def searched(request: HttpRequest, name: str = "q") -> str:
    """A link from another system may give the words in its address."""
    if request.method == "POST":
        text = request.POST.get(name, "").strip()[:200]
        request.session[_KEPT] = [request.path, text]
        return text
    path, text = request.session.get(_KEPT, ["", ""])
    if AGAIN in request.GET and path == request.path:
        return text
    return request.GET.get(name, "").strip()[:200]
