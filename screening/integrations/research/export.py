"""The export's files, one after another, for a folder or a ZIP."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from tempfile import TemporaryFile

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from screening.accounts.models import User
from screening.audit.log import record, record_looks
from screening.imaging import originals
from screening.imaging.models import Photograph
from screening.integrations.research import labels
from screening.tables.writing import csv_chunks
from screening.tables.zipping import Files


class Export:
    """`written` and `left_out` count as the files are made."""

    def __init__(self, photographs: QuerySet[Photograph], user: User | None, jobs: int = 1) -> None:
        self._photographs, self._user, self._jobs = photographs, user, jobs
        self.written = 0
        self.left_out: Counter[str] = Counter()

    def files(self) -> Files:
        """The labels come last, so a broken-off export has none."""
        record(self._user, "research.exported")
        with TemporaryFile() as table:
            table.write(_line(labels.COLUMNS))
            for row, picture in self._pictures():
                table.write(_line([row.get(column) for column in labels.COLUMNS]))
                yield f"images/{row['file']}", [picture]
            counts = {"written": self.written, "left_out": self.left_out.items()}
            yield "README.txt", [render_to_string("integrations/research.txt", counts).encode()]
            table.seek(0)
            yield "labels.csv", table

    def _pictures(self) -> Iterator[tuple[labels.Row, bytes]]:
        chosen = labels.labelled(self._photographs)
        with ThreadPoolExecutor(self._jobs) as pool:
            while batch := list(islice(chosen, 4 * self._jobs)):
                people = [photograph.patient_pk or 0 for photograph, _row in batch]
                record_looks(self._user, "photographs.exported", people)
                pictures = pool.map(_blanked, [photograph for photograph, _row in batch])
                for (_photograph, row), picture in zip(batch, pictures, strict=True):
                    if isinstance(picture, bytes):
                        self.written += 1
                        yield row, picture
                    else:
                        self.left_out[str(picture)] += 1


def _line(cells: Sequence[object]) -> bytes:
    return "".join(csv_chunks(cells, [])).encode()


def _blanked(photograph: Photograph) -> bytes | Promise:
    """The picture, or why there is none."""
    from analysis.reading import UnreadableError
    from screening.integrations.research.blanking import Lettered, NoField, retina_only

    try:
        return retina_only(originals.read(photograph))
    except NoField:
        return _("the edge of the field was not found, so text could not be ruled out")
    except Lettered:
        return _("text seems to be printed on the retina")
    except (UnreadableError, FileNotFoundError):
        return _("the original is missing or damaged")
