import re

import polib
import pytest
from django.conf import settings

PLACEHOLDER = re.compile(r"%\(\w+\)|\{\w+\}|</?\w+")


@pytest.fixture(params=[code for code, _ in settings.LANGUAGES if code != "en-gb"])
def catalogue(request):
    return settings.LOCALE_PATHS[0] / request.param / "LC_MESSAGES" / "django.po"


def said(entries):
    return {(e.msgctxt, e.msgid): (e.msgstr, e.msgstr_plural) for e in entries if e.msgid}


def test_the_compiled_catalogue_is_up_to_date(catalogue):
    compiled = polib.mofile(str(catalogue.with_suffix(".mo")))
    assert said(compiled) == said(polib.pofile(str(catalogue)).translated_entries())


def test_translations_keep_their_placeholders_and_markup(catalogue):
    for entry in polib.pofile(str(catalogue)).translated_entries():
        source = entry.msgid_plural or entry.msgid
        translation = entry.msgstr_plural[1] if entry.msgid_plural else entry.msgstr
        assert set(PLACEHOLDER.findall(translation)) == set(PLACEHOLDER.findall(source)), source
