"""Renders every form the same way: an error summary, then each field with its label and help."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django.forms import BaseForm, BoundField
from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    form_template_name = "components/form.html"
    field_template_name = "components/field.html"


Sections = Sequence[tuple[Any, Sequence[str]]]


def fields_of(sections: Sections) -> list[str]:
    return [name for _title, names in sections for name in names]


class Sectioned(BaseForm):
    """A long form, shown as titled groups. `layout` gives each title and its fields' names."""

    template_name = "components/form_sections.html"
    layout: ClassVar[Sections]

    def sections(self) -> list[tuple[Any, list[BoundField]]]:
        shown = {field.name: field for field in self.visible_fields()}
        return [
            (title, [shown[name] for name in names if name in shown])
            for title, names in self.layout
        ]
