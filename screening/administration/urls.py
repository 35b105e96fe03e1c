from django.urls import path

from screening.administration import views

app_name = "administration"
urlpatterns = [
    path("admin/", views.home, name="home"),
    path("admin/steps/<int:number>/done/", views.finish_step, name="finish_step"),
]
