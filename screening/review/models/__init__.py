from screening.review.models.autonomy import AutonomyChange, AutonomyReason
from screening.review.models.case import Case, CaseState, MachineVerdict, Priority
from screening.review.models.grade import EyeGrade, Findings, Grade
from screening.review.models.protocol import Arrangement, Protocol
from screening.review.models.slot import Draft, Message, Slot, Stage

__all__ = [
    "Arrangement",
    "AutonomyChange",
    "AutonomyReason",
    "Case",
    "CaseState",
    "Draft",
    "EyeGrade",
    "Findings",
    "Grade",
    "MachineVerdict",
    "Message",
    "Priority",
    "Protocol",
    "Slot",
    "Stage",
]
