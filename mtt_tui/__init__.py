"""Test speech and language-understanding models against a truth file."""

import sys

from mtt_tui.moved import OldPlaces

__version__ = "0.1.0"

sys.meta_path.insert(0, OldPlaces)
