"""What a case counts as."""

from enum import StrEnum


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SERVER_FAILED = "server_failed"


class Outcome(StrEnum):
    """What a case counts as, on every surface."""

    PASSED = "passed"
    FAILED = "failed"
    UNANSWERED = "unanswered"
    ASR_FALLBACK = "asr_fallback"
    """ASR failed or heard nothing, so NLU got the transcription."""
    UNSCORED = "unscored"
    """Its row checks nothing."""

    @property
    def word(self) -> str:
        return "ASR fallback" if self is Outcome.ASR_FALLBACK else self.value

    @property
    def is_failure(self) -> bool:
        """Whether it lowers the pass rate."""
        return self not in (Outcome.PASSED, Outcome.UNSCORED)
