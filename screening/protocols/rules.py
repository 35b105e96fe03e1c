"""The choices a programme makes, which the other modules take as a parameter."""

from dataclasses import dataclass
from enum import StrEnum


class Scheme(StrEnum):
    ICDR = "icdr"
    NHS = "nhs"


@dataclass(frozen=True)
class Rules:
    scheme: Scheme = Scheme.ICDR
    recall_months: int = 12
    extended_recall_months: int = 24
    surveillance_months: int = 6
    maculopathy_surveillance: bool = False
    urgent_days: int = 14
    severe_days: int = 28
    routine_days: int = 91
    slit_lamp_days: int = 91
