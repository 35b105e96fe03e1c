from screening.followup.models.clinics import Appointment, Attendance, Clinic, Slot
from screening.followup.models.failsafe import (
    Digest,
    ListSetting,
    RecallRules,
    RegisterCheck,
    Stray,
)
from screening.followup.models.invitations import CallKind, Invitation, OfferResult
from screening.followup.models.letters import (
    Channel,
    Hospital,
    Letter,
    LetterKind,
    LetterTemplate,
    PrintBatch,
)
from screening.followup.models.obligations import Obligation, ObligationKind
from screening.followup.models.outcomes import Outcome, OutcomeSource, SlitLampEye, SlitLampResult
from screening.followup.models.referrals import Referral, ReferralState, ReferralStep

__all__ = [
    "Appointment",
    "Attendance",
    "CallKind",
    "Channel",
    "Clinic",
    "Digest",
    "Hospital",
    "Invitation",
    "Letter",
    "LetterKind",
    "LetterTemplate",
    "ListSetting",
    "Obligation",
    "ObligationKind",
    "OfferResult",
    "Outcome",
    "OutcomeSource",
    "PrintBatch",
    "RecallRules",
    "Referral",
    "ReferralState",
    "ReferralStep",
    "RegisterCheck",
    "SlitLampEye",
    "SlitLampResult",
    "Slot",
    "Stray",
]
