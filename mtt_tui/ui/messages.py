"""What the screens ask of the app."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from textual.message import Message

if TYPE_CHECKING:
    from mtt_tui.workflows.background import BackgroundJob


@dataclass
class JobStarted(Message):
    job: "BackgroundJob"


@dataclass
class RunChosen(Message):
    folder: Path


class RunClosed(Message):
    pass
