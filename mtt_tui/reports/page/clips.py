"""The failed clips, for a page that was asked to carry them."""

import base64
from typing import NamedTuple

from mtt_tui.formats.audio.wav import mp3_bytes
from mtt_tui.model.errors import InputError
from mtt_tui.runs.clips import heard_clip
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted
from mtt_tui.triage.query import is_failure

_MEGABYTE = 1_000_000


class PageClips(NamedTuple):
    sounds: dict[int, str]
    """By position: MP3, in base64."""
    note: str = ""


def page_clips(run: ScoredRun, megabytes: float | None) -> PageClips:
    """As ASR heard them. New failures come before known ones, until the room is used up."""
    if not (megabytes and run.rules.mode.uses_asr):
        return PageClips({})
    failures = sorted((at for at in range(len(run.cases)) if is_failure(run, at)), key=run.known.__contains__)
    sounds, size = {}, 0
    for position in failures:
        try:
            sound = base64.b64encode(mp3_bytes(heard_clip(run.record.spec, run.as_run_cases[position])))
        except InputError:
            continue
        if size + len(sound) > megabytes * _MEGABYTE:
            break
        sounds[position], size = sound.decode(), size + len(sound)
    note = (
        f"This page carries the clips of {len(sounds):,} of {counted(len(failures), 'failure')}:"
        f" {size / _MEGABYTE:.2f} MB, of at most {megabytes:g} MB."
    )
    return PageClips(
        sounds, note + " Mind whose voices they are before you pass it on." * (not run.record.spec.voice)
    )
