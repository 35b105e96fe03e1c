"""Fills the empty programme in SIGHTLINE_DATA with so many people and five years of visits."""

import gc
import hashlib
import sys
import time
from io import BytesIO
from random import Random

from tqdm import tqdm

from screening.cli.setup import open_programme

LARGEST_ORIGINAL = 50_000
# For each look, the ICDR grades that the made-up machine gives its pictures; None is unknown.
ANSWERS = {
    "healthy": [0] * 14 + [1],
    "mild": [1, 1, 0, 2],
    "maculopathy": [2],
    "faint": [0, 0, 2],
    "moderate": [2, 2, 1],
    "severe": [3],
    "proliferative": [4],
    "poor": [None],
}


def made_up_pictures():
    """One stored file, with machine results that are invented: no engine is run."""
    from django.core.files.base import ContentFile
    from PIL import Image
    from skimage.data import retina

    from analysis import result
    from analysis.field_of_view import FieldOfView
    from screening.demo.history.pool import SHOTS, Look, Picture
    from screening.demo.pictures import result_columns
    from screening.imaging import originals

    buffer, random = BytesIO(), Random(0)
    Image.fromarray(retina()).save(buffer, "JPEG", quality=90)
    sha256 = hashlib.sha256(buffer.getvalue()).hexdigest()
    size = {"width": 1411, "height": 1411}
    file = size | {"file_name": "simulated.jpg", "format": "JPEG", "size": buffer.tell()}
    file |= {"sha256": sha256, "original": originals.store(sha256, ContentFile(buffer.getvalue()))}
    for look, grades in ANSWERS.items():
        for (eye, field), grade in ((shot, grade) for shot in SHOTS for grade in grades):
            found = result.Analysis(
                engine="learned",
                model_version="made-up",
                modality=result.Modality.COLOUR,
                verdict=result.Verdict({None: "unknown", 0: "normal"}.get(grade, "abnormal")),
                reasons=(),
                dr_grade=grade,
                referable=None if grade is None else grade >= 2,
                referable_score=round((grade or 0) / 5 + random.random() / 5, 3),
                proliferative_score=0.9 if grade == 4 else 0.01,
                quality_score=round(0.2 if grade is None else random.uniform(0.6, 1), 3),
                eye=eye,
                centring=field,
                field_of_view=FieldOfView(x=705, y=705, radius=700),
                **size,
            )
            yield Picture(Look(look), eye, field, file, result_columns(found, file["file_name"]))


def main(people: int) -> None:
    started = time.perf_counter()
    gc.set_threshold(200_000)  # millions of rows are made, and none is in a cycle
    open_programme()
    from django.db import connection

    from benchmarks.harness.multiply import multiply
    from screening.audit import chain
    from screening.demo.history.pool import Pool
    from screening.demo.history.programme import generate
    from screening.reports import counting

    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA cache_size = -1000000")  # KiB
    copies = -(-people // LARGEST_ORIGINAL)
    generate(
        people // copies,
        Pool(made_up_pictures()),
        months=60,
        detailed_months=6,
        progress=lambda numbers: tqdm(numbers, "Generating", unit=" people", mininterval=5),
    )
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        chain.seal(batches=10**6)
        counting.count_everyone()
        if copies > 1:
            multiply(copies)
        cursor.execute("VACUUM ANALYZE" if connection.vendor == "postgresql" else "ANALYZE")
    connection.close()
    print(f"Generated {people:,} people in {time.perf_counter() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main(int(sys.argv[1]))
