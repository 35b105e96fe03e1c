from django.urls import path

from screening.followup.pathway.views import referrals, slit_lamp

app_name = "pathway"
urlpatterns = [
    path("referrals/", referrals.referral_list, name="referrals"),
    path("referrals/<int:pk>/", referrals.referral, name="referral"),
    path("referrals/slit-lamp/", slit_lamp.waiting, name="slit_lamps"),
    path("referrals/slit-lamp/<int:visit>/", slit_lamp.examination, name="slit_lamp"),
]
