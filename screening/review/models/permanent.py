"""Rows that are part of the clinical record."""

from typing import Any

from django.db import models


class Permanent(models.Model):
    """Written once. A correction is a new row."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A saved {self._meta.verbose_name} is never changed.")
        super().save(*args, **kwargs)
