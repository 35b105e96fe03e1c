from screening.processing.models.analysis import Analysis, ShadowAnalysis, Verdict
from screening.processing.models.batch import (
    Archive,
    ArchivePart,
    Batch,
    BatchFile,
    BatchState,
    FileState,
)
from screening.processing.models.job import Job, JobState, Priority

__all__ = [
    "Analysis",
    "Archive",
    "ArchivePart",
    "Batch",
    "BatchFile",
    "BatchState",
    "FileState",
    "Job",
    "JobState",
    "Priority",
    "ShadowAnalysis",
    "Verdict",
]
