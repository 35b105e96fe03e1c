from django.urls import path

from screening.integrations.views import connections, research

app_name = "integrations"
urlpatterns = [
    path("connections/", connections.connections, name="connections"),
    path("connections/send-again/", connections.send_again, name="send_again"),
    path("connections/send-earlier/", connections.send_earlier, name="send_earlier"),
    path("connections/told-otherwise/", connections.told_otherwise, name="told_otherwise"),
    path("connections/dismiss/", connections.dismiss, name="dismiss"),
    path("connections/forget/", connections.forget, name="forget"),
    path("research-export/", research.research, name="research"),
]
