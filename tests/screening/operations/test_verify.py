"""`sightline verify` finds each kind of damage, and only that."""

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from screening.audit import chain
from screening.audit.log import record
from screening.audit.models import Entry
from screening.imaging import derivatives
from screening.operations.models import Run
from tests.factories.intake import AnalysisFactory, stored_photograph
from tests.factories.operations import sightline


@pytest.fixture
def photograph(site):
    return AnalysisFactory(photograph=stored_photograph()).photograph


def put(name, content=b"something"):
    return default_storage.save(name, ContentFile(content))


def test_cached_pictures_new_files_and_unfinished_writes_are_no_faults(photograph):
    derivatives.picture(photograph, "thumbnail")
    put("originals/00/00/.partial-abc")
    assert "harmless: 1" in sightline("verify", "--grace", 0)
    put("originals/00/00/being-filed")
    assert "Clean: 1 files" in sightline("verify")
    assert (Run.objects.last().files, Run.objects.last().faults) == (1, 0)


def test_a_changed_and_a_missing_original_are_named(photograph):
    name = put(str(photograph.original))
    assert f"Damaged: {name} (photograph {photograph.pk})" in sightline("verify", fails=True)
    default_storage.delete(name)
    assert f"Missing: {name}" in sightline("verify", fails=True)
    assert Run.objects.last().faults == 1


def test_damaged_layers_and_a_photograph_that_nothing_will_analyse(photograph):
    AnalysisFactory(photograph=stored_photograph(), layer_file=put("layers/0/2.zip"))
    waiting = stored_photograph()
    said = sightline("verify", fails=True)
    assert "Damaged: layers/0/2.zip" in said
    assert f"Photograph {waiting.pk} waits for analysis, and has no job" in said


def test_an_orphan_is_found_and_can_be_moved_out(photograph, tmp_path):
    name = put("originals/ab/cd/stray")
    assert f"Orphaned: {name}" in sightline("verify", "--grace", 0, fails=True)
    sightline("verify", "--grace", 0, "--move-orphans", tmp_path)
    assert (tmp_path / name).read_bytes() == b"something"
    assert "Clean: 1 files" in sightline("verify", "--grace", 0)


def test_tampering_with_the_audit_log_is_a_fault(photograph):
    first, _second = record(None, "one"), record(None, "two")
    chain.seal()
    Entry.objects.filter(pk=first.pk).update(action="other")
    assert f"Audit entry {first.pk} was altered" in sightline("verify", fails=True)
