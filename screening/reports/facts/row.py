"""One fact, and the vocabulary of its columns."""

from datetime import date
from typing import NamedTuple

PERSON, DUE, OFFER, VISIT, GRADE, REFERRAL = "person", "due", "offer", "visit", "grade", "referral"
NEVER = 32_000  # later than any month, and longer than any wait
UNGRADABLE = -1  # beside the ICDR levels, 0 to 4
BANDS = 5  # that a score from 0 to 1 is cut into
LONGEST_WAIT = 26  # weeks; a longer one counts as never


class Row(NamedTuple):
    """Nothing here depends on today's date or a standard, so it changes only with its record."""

    topic: str
    patient_id: int
    day: date
    month: int
    site: int
    clinic: str
    age: str
    sex: str
    ethnicity: str
    deprivation: str
    language: str
    diabetes_type: str
    visit_id: int | None = None
    # The month of this person's last such fact, so that a period can count each person once.
    previous: int = 0
    # The first month that a period may end with for the offer, or the attendance, to count in it.
    offered: int = NEVER
    attended: int = NEVER
    # Started weeks until the result was sent, or the hospital saw them.
    weeks: int = NEVER
    urgent: bool = False
    screened: bool = False
    ungradable: bool | None = None  # None until there is a result
    retaken: bool | None = None  # None without photographs
    staff: int | None = None
    camera: int | None = None
    model_version: str = ""
    machine: str = ""  # normal, mild, referable, unknown or failed
    cleared: bool | None = None  # None until there is a result
    score: int | None = None
    quality: int | None = None
    level: int | None = None
    final: int | None = None
    seconds: int | None = None
    # How many visits this one stands for: among all that were graded, and in the blind sample.
    weight: float = 0.0
    blind_weight: float = 0.0
