"""Leads a new admin through the registry's set-up steps."""

from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.urls import reverse

from screening.accounts.models import User
from screening.administration.models import StepTaken
from screening.audit.log import record
from screening.config.entries import Step


@dataclass(frozen=True)
class Progress:
    number: int
    step: Step
    url: str
    is_done: bool


def progress() -> list[Progress]:
    taken = set(StepTaken.objects.values_list("url_name", flat=True))
    return [
        Progress(number, step, reverse(step.url_name), step.url_name in taken)
        for number, step in enumerate(settings.SETUP_STEPS, start=1)
    ]


def next_step(steps: list[Progress]) -> Progress | None:
    return next((step for step in steps if not step.is_done), None)


@transaction.atomic
def finish(step: Step, by: User) -> None:
    if StepTaken.objects.get_or_create(url_name=step.url_name)[1]:
        record(by, "setup.step_finished", step=step.url_name)
