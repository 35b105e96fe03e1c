from django.db import models


class StepTaken(models.Model):
    """A step of the guided set-up that an admin has finished, named by its page."""

    url_name = models.CharField(max_length=100, unique=True)

    def __str__(self) -> str:
        return self.url_name
