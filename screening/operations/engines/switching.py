"""Installing a model, and changing which one is in shadow or in service."""

from itertools import islice
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from analysis import pipeline
from screening.accounts.models import User
from screening.audit.log import record
from screening.operations import stored
from screening.operations.batching import in_batches
from screening.operations.engines import evidence, locating
from screening.operations.models import InstalledModel, Use
from screening.processing import jobs
from screening.processing.models import Job, JobState, ShadowAnalysis
from screening.review import autonomy
from screening.review.models import AutonomyChange, AutonomyReason

LOOK_BACK = 2000  # visits


def install(path: Path, name: str, by: User | None) -> InstalledModel:
    """Check and store a model file. Installing it again replaces only a damaged copy."""
    from analysis.learned.model import Model, ModelError, Runner

    try:
        model = Model.open(path)
        Runner(model.network)
    except ModelError as error:
        raise ValidationError(str(error).replace(str(path), name)) from error
    if model.version == locating.shipped_version():
        raise ValidationError(_("This is the model that came with Sightline."))
    with path.open("rb") as file:
        key = default_storage.save(f"models/{stored.digest_of(path)}", File(file))
    with transaction.atomic():
        first: dict[str, Any] = {"file": key, "name": name[:100], "installed_by": by}
        row, _new = InstalledModel.objects.update_or_create(
            version=model.version, defaults={"file": key}, create_defaults=first
        )
        record(by, "model.installed", target=row, version=row.version)
    return row


def start_shadow(model: InstalledModel, by: User | None, visits: int = LOOK_BACK) -> int:
    """Have it analyse every new photograph, and those of the latest graded visits.

    The model in service analyses whichever of those it has not seen. Return the number of visits.
    """
    current = locating.in_service()
    if model == current:
        raise ValidationError(_("That model is in service."))
    _require_working(model)
    chosen = [case.visit for case in islice(evidence.fair_cases([model, current]), visits)]
    with transaction.atomic():
        if locating.shadow_models() != [model.version]:
            stop_shadow(by)
        InstalledModel.objects.filter(pk=model.pk).update(use=Use.SHADOW)
        record(by, "model.shadowed", target=model, version=model.version, visits=len(chosen))
    for version in filter(None, (model.version, version_of(current))):
        Job.objects.filter(state=JobState.FAILED, shadow_model=version).delete()
        shadowed = ShadowAnalysis.objects.filter(photograph=OuterRef("pk"), model_version=version)
        for some in in_batches(chosen):
            unseen = evidence.photographs(some).exclude(analysis__model_version=version)
            jobs.queue_shadow(list(unseen.exclude(Exists(shadowed)).only("pk")), version)
    return len(chosen)


@transaction.atomic
def stop_shadow(by: User | None) -> None:
    """The results so far are kept."""
    if model := InstalledModel.objects.filter(use=Use.SHADOW).first():
        InstalledModel.objects.filter(pk=model.pk).update(use=Use.IDLE)
        Job.objects.filter(state=JobState.QUEUED).exclude(shadow_model="").delete()
        record(by, "model.shadow_stopped", target=model, version=model.version)


def switch(model: InstalledModel | None, by: User | None) -> None:
    """Put it in service, or with None the one that came with Sightline. No result changes."""
    _require_working(model)
    with transaction.atomic():
        list(InstalledModel.objects.select_for_update().order_by("pk"))
        if model == (before := locating.in_service()):
            raise ValidationError(_("That model is in service."))
        InstalledModel.objects.filter(use=Use.SERVICE).update(use=Use.IDLE)
        if model:
            InstalledModel.objects.filter(pk=model.pk).update(use=Use.SERVICE)
        for camera in AutonomyChange.objects.in_force().values_list("camera", flat=True):
            autonomy.withdraw(by, camera, AutonomyReason.MODEL)
        record(by, "model.switched", before=version_of(before), after=version_of(model))


def version_of(model: InstalledModel | None) -> str:
    return model.version if model else locating.shipped_version()


def _require_working(model: InstalledModel | None) -> None:
    try:
        if model:
            pipeline.check("learned", locating.local_copy(model))
        else:
            pipeline.check(locating.shipped_engine())
    except pipeline.EngineError as error:
        raise ValidationError(str(error)) from error
