from screening.patients.models.patient import DiabetesType, Patient, Sex, Status
from screening.patients.models.register import (
    Absence,
    DueChange,
    Likeness,
    Merge,
    RegisterImport,
    StatusChange,
)
from screening.patients.models.visit import Acuity, Eye, EyeRecord, NotPhotographed, Visit

__all__ = [
    "Absence",
    "Acuity",
    "DiabetesType",
    "DueChange",
    "Eye",
    "EyeRecord",
    "Likeness",
    "Merge",
    "NotPhotographed",
    "Patient",
    "RegisterImport",
    "Sex",
    "Status",
    "StatusChange",
    "Visit",
]
