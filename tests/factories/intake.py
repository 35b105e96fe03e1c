"""Rows for people, visits and photographs, which move no pathway; and files that arrive."""

import hashlib
import io
import zipfile
from dataclasses import replace
from datetime import date, timedelta
from unittest import mock

import factory
import numpy as np
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image, ImageDraw

from analysis import result
from screening.accounts.models import Site
from screening.imaging import originals
from screening.imaging.models import Camera, Hold, Photograph
from screening.patients.models import Patient, Visit
from screening.processing import upload, worker
from screening.processing.identity import Claim
from screening.processing.models import Analysis


def default_site():
    return Site.objects.order_by("pk").first() or Site.objects.create(name="Main site")


class PatientFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Patient

    site = factory.LazyFunction(default_site)
    identifier = factory.Sequence(lambda n: f"P{n:06}")
    family_name = "Example"
    given_name = factory.Iterator(["Ada", "Ben", "Cora", "Dev", "Elif"])
    date_of_birth = date(1960, 3, 14)


class VisitFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Visit

    patient = factory.SubFactory(PatientFactory)
    site = factory.SelfAttribute("patient.site")


class CameraFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Camera

    site = factory.LazyFunction(default_site)
    name = factory.Sequence(lambda n: f"Camera {n}")


class PhotographFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Photograph

    visit = factory.SubFactory(VisitFactory)
    site = factory.LazyAttribute(lambda row: row.visit.site if row.visit else default_site())
    eye = "R"
    field = "macula"
    file_name = factory.Sequence(lambda n: f"{n}.jpg")
    sha256 = factory.Sequence(lambda n: hashlib.sha256(str(n).encode()).hexdigest())
    original = factory.LazyAttribute(lambda row: originals.key(row.sha256))
    size = 1000
    format = "JPEG"
    width = 640
    height = 480


def _line(row):
    names = ("engine", "model_version", "modality", "verdict", "dr_grade", "oedema_risk")
    scores = ("referable", "retinopathy_score", "referable_score", "proliferative_score")
    return {
        **{name: getattr(row, name) for name in (*names, *scores, "quality_score")},
        "file": row.photograph.file_name,
        "error": None,
        "width": row.photograph.width,
        "height": row.photograph.height,
        "reasons": [],
        "quality_problems": [],
        "eye": row.photograph.eye or None,
        "centring": "disc" if row.photograph.field == "disc" else "macula",
        "field_of_view": {"x": 320, "y": 240, "radius": 230},
        "disc": {"x": 200 if row.photograph.eye == "L" else 440, "y": 230, "radius": 28},
        "fovea": {"x": 320, "y": 245},
        "lesions": None,
        "features": None,
        "new_vessel_regions": [],
    }


class AnalysisFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Analysis
        skip_postgeneration_save = True

    photograph = factory.SubFactory(PhotographFactory)
    engine = "learned"
    model_version = "test-1"
    modality = "colour"
    verdict = "normal"
    dr_grade = factory.LazyAttribute(lambda row: {"normal": 0, "abnormal": 2}.get(row.verdict))
    oedema_risk = None
    referable = factory.LazyAttribute(
        lambda row: None if row.dr_grade is None else row.dr_grade >= 2
    )
    retinopathy_score = factory.LazyAttribute(lambda row: 0.9 if row.dr_grade else 0.05)
    referable_score = factory.LazyAttribute(lambda row: 0.9 if row.referable else 0.05)
    proliferative_score = factory.LazyAttribute(lambda row: 0.9 if row.dr_grade == 4 else 0.01)
    quality_score = factory.LazyAttribute(lambda row: 0.2 if row.verdict == "unknown" else 0.9)
    line = factory.LazyAttribute(_line)

    @factory.post_generation
    def mark_done(self, create, extracted):
        if create:
            self.photograph.state = "done"
            self.photograph.save(update_fields=["state"])


class HoldFactory(factory.django.DjangoModelFactory):
    class Meta:
        model = Hold
        skip_postgeneration_save = True

    photograph = factory.SubFactory(PhotographFactory)
    reason = "eye_mismatch"
    due_at = factory.LazyFunction(lambda: timezone.now() + timedelta(days=2))

    @factory.post_generation
    def mark_held(self, create, extracted):
        if create and self.resolved_at is None:
            self.photograph.held = True
            self.photograph.save(update_fields=["held"])


def retina_picture(seed=0, size=(640, 480)):
    """An orange circle with dark lines, different for every seed."""
    width, height = size
    random = np.random.default_rng(seed)
    picture = Image.new("RGB", size, (190, 90, 40))
    pen = ImageDraw.Draw(picture)
    for points in random.random((30, 3, 2)) * size:
        pen.line([tuple(point) for point in points], (120, 30, 20), max(1, width // 160))
    circle = Image.new("L", size)
    ImageDraw.Draw(circle).circle((width / 2, height / 2), 0.48 * height, 255)
    return Image.composite(picture, Image.new("RGB", size), circle)


def retina_bytes(seed=0, size=(640, 480), format="JPEG", **options):
    buffer = io.BytesIO()
    retina_picture(seed, size).save(buffer, format, **options)
    return buffer.getvalue()


def stored_photograph(visit=None, eye="R", seed=None, **fields):
    """A photograph whose original really is in the storage."""
    data = retina_bytes(Photograph.objects.count() if seed is None else seed)
    sha256 = hashlib.sha256(data).hexdigest()
    return PhotographFactory(
        visit=visit or VisitFactory(),
        eye=eye,
        sha256=sha256,
        original=originals.store(sha256, ContentFile(data)),
        size=len(data),
        **fields,
    )


def dicom_bytes(seed=0, **tags):
    from tests.factories.files import dicom

    return dicom(np.asarray(retina_picture(seed)), **tags)


def zip_bytes(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def arrive(content=0, name="a.jpg", *, source="page", eye="R", field="", identifier="", **more):
    """Send a file, or the drawn retina of that seed, through the one way in."""
    content = retina_bytes(content) if isinstance(content, int) else content
    claim = Claim(identifier, eye=eye, field=field, taken_at=more.pop("taken_at", None))
    arrival = upload.Arrival(ContentFile(content, name), source, claim=claim, path=name, **more)
    return upload.accept(arrival).photograph


def work(**said):
    """Run the real worker on everything queued, with an engine that says this of each picture."""

    def analyse(photograph, **_):
        size = photograph.width, photograph.height
        normal = result.Analysis("learned", "test-1", *size, "colour", "normal", ("no lesions",))
        return replace(normal, **{"quality_score": 0.9, "dr_grade": 0, **said})

    with mock.patch("analysis.pipeline.analyse", analyse):
        return worker.run_pending()


def held_for(photograph):
    """The reasons that stand now."""
    photograph.refresh_from_db()
    reasons = set(
        Hold.objects.filter(photograph=photograph).open().values_list("reason", flat=True)
    )
    assert photograph.held == bool(reasons)
    return reasons
