"""The released place of `TextIndex`, which engines use too."""

from mtt_tui.text.text_index import TextIndex as TextIndex
