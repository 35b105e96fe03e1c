from django.urls import path

from screening.accounts.views import profile

app_name = "accounts"
urlpatterns = [path("account/", profile.profile, name="profile")]
