"""The page behind the link that `sightline serve` prints for a new programme."""

from http import HTTPStatus

from allauth.account.forms import LoginForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from screening.accounts import first_admin as one_time
from screening.accounts.access import public
from screening.accounts.forms import FirstAdminForm


@public
def first_admin(request: HttpRequest, key: str) -> HttpResponse:
    if not one_time.accepts(key):
        return render(request, "accounts/first_admin.html", status=HTTPStatus.GONE)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        data = form.cleaned_data
        name, password = data["username"], data["password1"]
        one_time.create(name, password, full_name=data["full_name"], email=data["email"])
        sign_in = LoginForm({"login": name, "password": password}, request=request)
        return sign_in.login(request) if sign_in.is_valid() else redirect("account_login")
    return render(request, "accounts/first_admin.html", {"form": form})
