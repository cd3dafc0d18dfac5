"""Rows where the truth file, rather than the engine, is probably wrong. Suspicion never changes a score."""

from mtt_tui.triage.suspects.find import find_suspects, suspects_in_file
from mtt_tui.triage.suspects.suspicion import Suspicion, SuspicionKind

__all__ = ["Suspicion", "SuspicionKind", "find_suspects", "suspects_in_file"]
