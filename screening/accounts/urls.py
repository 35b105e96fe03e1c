from django.urls import path

from screening.accounts.views import first_admin, profile, session, sites, tokens, users

app_name = "accounts"
urlpatterns = [
    path("welcome/<str:key>/", first_admin.first_admin, name="first_admin"),
    path("account/", profile.profile, name="profile"),
    path("account/session/", session.session, name="session"),
    path("account/sign-out-elsewhere/", profile.sign_out_elsewhere, name="sign_out_elsewhere"),
    path("users/", users.index, name="users"),
    path("users/add/", users.add, name="add_user"),
    path("users/<int:pk>/", users.edit, name="user"),
    path("users/<int:pk>/password-link/", users.password_link, name="password_link"),
    path("users/<int:pk>/tokens/add/", tokens.issue, name="issue_token"),
    path("users/<int:pk>/<slug:action>/", users.act, name="act_on_user"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="revoke_token"),
    path("sites/", sites.index, name="sites"),
    path("sites/add/", sites.edit, name="add_site"),
    path("sites/<int:pk>/", sites.edit, name="site"),
]
