"""Reduce a model's predictions over many programs, and report what it relies on."""

from flowsift.audit.programs import Data
from flowsift.audit.records import Record, read_records
from flowsift.audit.result import Audit
from flowsift.audit.run import Progress, audit
from flowsift.audit.settings import Rules
from flowsift.audit.shortcuts import Shortcut
from flowsift.tasks.choice import ModelChoice

__all__ = ["Audit", "Data", "ModelChoice", "Progress", "Record", "Rules", "Shortcut", "audit", "read_records"]
