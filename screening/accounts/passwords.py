"""A rule for passwords, beyond Django's own."""

import re

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

OBVIOUS = """sightline screening diabetic diabetes retinopathy retinal retina hospital clinic
    ophthalmologist photographer coordinator uploader grader admin password qwertyuiop qwerty
    welcome changeme""".split()  # noqa: SIM905
LEAST_OF_ITS_OWN = 5


class NotObviousValidator:
    """Refuses what would be guessed first here, such as `Sightline2027!` or `123412341234`."""

    def validate(self, password: str, user: object = None) -> None:
        rest = password.lower()
        for word in [*OBVIOUS, *re.findall(r"\w{4,}", settings.PROGRAMME_NAME.lower())]:
            rest = rest.replace(word, "")
        if len(set(re.sub(r"[\d\s]", "", rest))) < LEAST_OF_ITS_OWN:
            raise ValidationError(self.get_help_text(), code="password_obvious")

    def get_help_text(self) -> str:
        return _("Add words of your own: digits and words about this service are easy to guess.")
