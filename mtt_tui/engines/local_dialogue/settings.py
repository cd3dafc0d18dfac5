"""What decides a dialogue model, besides its training data."""

from dataclasses import dataclass

MOST_HISTORY = 100


@dataclass(frozen=True, slots=True)
class DialogueSettings:
    max_history: int = 5
    """How many states the memory and the classifier see. Each action, a listen included, makes one."""
    classifier: bool = True
