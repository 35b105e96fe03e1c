from django.urls import path

from screening.review.views import autonomy, case, protocol, queue, workstation

app_name = "review"
urlpatterns = [
    path("review/", queue.queue, name="queue"),
    path("review/workstation/", workstation.workstation, name="workstation"),
    path("review/workstation/next/", workstation.next_case, name="next"),
    path("review/workstation/release/", workstation.release, name="release"),
    path("review/slots/<int:pk>/draft/", workstation.draft, name="draft"),
    path("review/slots/<int:pk>/submit/", workstation.submit, name="submit"),
    path("review/slots/<int:pk>/hand-back/", workstation.hand_back, name="hand_back"),
    path("review/slots/<int:pk>/ask/", workstation.ask, name="ask"),
    path("review/visits/<int:visit>/", case.case, name="case"),
    path("review/visits/<int:visit>/earlier/", case.earlier_visit, name="earlier"),
    path("review/visits/<int:visit>/correct/", workstation.correct, name="correct"),
    path(
        "review/visits/<int:visit>/correct/draft/",
        workstation.correction_draft,
        name="correction_draft",
    ),
    path("protocol/", protocol.protocol, name="protocol"),
    path("autonomy/", autonomy.cameras, name="autonomy"),
    path("autonomy/<int:pk>/", autonomy.camera, name="camera"),
    path("autonomy/<int:pk>/grant/", autonomy.grant, name="grant"),
    path("autonomy/<int:pk>/withdraw/", autonomy.withdraw, name="withdraw"),
    path("autonomy/<int:pk>/seen/", autonomy.acknowledge, name="acknowledge"),
    path("autonomy/<int:pk>/send-back/", autonomy.send_back, name="send_back"),
]
