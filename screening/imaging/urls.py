from django.urls import path

from screening.imaging.views import cameras, files

app_name = "imaging"
urlpatterns = [
    path("photographs/<int:pk>/original/", files.original, name="original"),
    path("photographs/<int:pk>/<slug:kind>.jpg", files.picture, name="picture"),
    path("cameras/", cameras.camera_list, name="cameras"),
    path("cameras/add/", cameras.edit, name="add_camera"),
    path("cameras/try-pattern/", cameras.try_pattern, name="try_pattern"),
    path("cameras/<int:pk>/", cameras.edit, name="edit_camera"),
]
