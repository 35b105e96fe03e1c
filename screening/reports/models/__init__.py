from screening.reports.models.counts import OPEN, Fact, Progress, Tally
from screening.reports.models.standard import Standard
from screening.reports.models.test_sets import TestAnswer, TestCase, TestSet

__all__ = ["OPEN", "Fact", "Progress", "Standard", "Tally", "TestAnswer", "TestCase", "TestSet"]
