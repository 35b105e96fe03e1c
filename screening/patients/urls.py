from django.urls import path

from screening.patients import views

app_name = "patients"
urlpatterns = [
    path("patients/", views.people, name="list"),
    path("patients/add/", views.add, name="add"),
    path("patients/<int:pk>/", views.detail, name="detail"),
    path("patients/<int:pk>/edit/", views.edit, name="edit"),
]
