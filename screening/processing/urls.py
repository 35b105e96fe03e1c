from django.urls import path

from screening.processing.views import batches, features, holds, receiving, result, visit

app_name = "processing"
urlpatterns = [
    path("patients/<int:pk>/photograph/", visit.open_today, name="open_visit"),
    path("patients/<int:pk>/features/", features.over_time, name="features"),
    path("patients/<int:pk>/features/export/", features.export_person, name="export_features"),
    path("patients/features/export/", features.export_all, name="export_all_features"),
    path("visits/<int:pk>/", visit.visit_page, name="visit"),
    path("visits/<int:pk>/board/", visit.board, name="board"),
    path("visits/<int:pk>/upload/", visit.upload, name="upload"),
    path("photographs/<int:pk>/", result.result, name="photograph"),
    path("photographs/<int:pk>/layers/<slug:name>.png", result.layer, name="layer"),
    path("photographs/<int:pk>/retry/", result.retry, name="retry"),
    path("photographs/<int:pk>/file/", holds.refile, name="refile"),
    path("photographs/<int:pk>/eye/", holds.set_eye, name="set_eye"),
    path("photographs/<int:pk>/set-aside/", holds.set_aside, name="set_aside"),
    path("held/", holds.held, name="holds"),
    path("held/people/", holds.candidates, name="candidates"),
    path("batches/", batches.batch_list, name="batches"),
    path("batches/start/", receiving.start, name="start_batch"),
    path("batches/<int:pk>/", batches.batch_page, name="batch"),
    path("batches/<int:pk>/resume/", receiving.start, name="resume_batch"),
    path("batches/<int:pk>/files/", receiving.add_file, name="batch_files"),
    path("batches/<int:pk>/archives/", receiving.begin_archive, name="batch_archives"),
    path("batches/<int:pk>/progress/", batches.progress, name="batch_progress"),
    path("batches/<int:pk>/read-again/", batches.read_again, name="read_batch_again"),
    path("batches/<int:pk>/discard/", batches.discard, name="discard_batch"),
    path("batches/files/<int:pk>/", batches.correct, name="correct_batch_file"),
    path("batches/files/<int:pk>/thumbnail.jpg", batches.thumbnail, name="batch_thumbnail"),
    path("batches/archives/<int:pk>/parts/", receiving.add_part, name="archive_parts"),
    path("batches/archives/<int:pk>/abandon/", batches.abandon_archive, name="abandon_archive"),
]
