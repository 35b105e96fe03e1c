"""What must be true of the database once the faults are over. Each yields what is not."""

from collections import Counter

from screening.audit.models import Entry
from screening.imaging.models import Photograph, State
from screening.processing.models import Analysis
from screening.review.models import Case, CaseState, Grade, Slot
from tests.faults import rigged


def images_are_settled(images, sightings):
    photographs = Photograph.objects.in_bulk()
    copies = Counter(photograph.sha256 for photograph in photographs.values())
    results = Counter(Analysis.objects.values_list("photograph", flat=True))
    noted = Counter(Entry.objects.filter(action="photograph.analysed").values_list("target"))
    graded = Case.objects.filter(state=CaseState.FINAL, final_grade__isnull=False)
    with_a_person = {
        *graded.values_list("visit", flat=True),
        *Slot.objects.filter(closed_at=None, ready=True).values_list("case__visit", flat=True),
        *Photograph.objects.filter(held=True).values_list("visit", flat=True),
    }
    for sent in images:
        kept = photographs.get(sent.id)
        if kept is None or kept.sha256 != sent.sha256 or copies[sent.sha256] != 1:
            yield f"Image {sent.id} is not stored exactly once"
            continue
        found = (kept.state, results[kept.pk], noted[(f"imaging.photograph:{kept.pk}",)])
        if found not in ((State.DONE, 1, 1), (State.FAILED, 0, 0)):
            yield f"Image {sent.id} ended as {found[0]}, with {found[1]} results, {found[2]} logged"
        if kept.visit_id not in with_a_person:
            yield f"Image {sent.id} has been put before nobody"
        if sent.mark == rigged.DEADLY and kept.state != State.FAILED:
            yield f"Image {sent.id} kills its worker, and is not marked as failed"
        if sent.mark and sightings.count(sent.sha256) < 2:
            yield f"Image {sent.id} was taken up only once, so its fault did not happen"


def grades_are_kept(grades):
    stored = Counter(Grade.objects.values_list("slot", "note"))
    in_slot = Counter(Grade.objects.values_list("slot", flat=True))
    for slot, answer in grades.items():
        if (stored[slot, answer["note"]], in_slot[slot]) != (1, 1):
            yield f"The grade of slot {slot} is not stored exactly once"
    if not grades:
        yield "No grade was acknowledged, so none was tested"
