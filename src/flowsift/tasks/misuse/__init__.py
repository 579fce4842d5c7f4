"""Find the use of a variable where another one belongs."""

from flowsift.tasks.misuse.checking import Alarm, Report, Skipped, find_misuse
from flowsift.tasks.misuse.detector import NO_BUG, Detector, Misuse

__all__ = ["NO_BUG", "Alarm", "Detector", "Misuse", "Report", "Skipped", "find_misuse"]
