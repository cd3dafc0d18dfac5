"""Failures grouped by what they share, the most rewarding fix first."""

from mtt_tui.triage.causes.model import Cause
from mtt_tui.triage.causes.ranking import find_causes

__all__ = ["Cause", "find_causes"]
