from django.urls import path

from screening.service import views

urlpatterns = [path("healthz", views.healthz, name="healthz")]
