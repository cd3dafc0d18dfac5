"""The clip of a case, as a run's ASR hears it."""

import hashlib
from pathlib import Path

from mtt_tui.config.spec import RunSpec
from mtt_tui.formats.audio.degrading import degraded
from mtt_tui.formats.audio.folder import case_clip
from mtt_tui.formats.audio.wav import read_clip
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError


def made_clip(folder: Path, text: str) -> Path:
    """Where a voice's clip of this text is kept."""
    return (
        folder / f"{hashlib.blake2b(text.encode('utf-8', 'surrogatepass'), digest_size=10).hexdigest()}.wav"
    )


def clip_path(spec: RunSpec, case: Case) -> Path:
    assert spec.audio
    if spec.voice:
        if not (made := made_clip(spec.audio, case.text)).is_file():
            raise InputError(f"{spec.voice} made no clip of this row")
        return made
    if not case.audio:
        raise InputError("the row names no audio file")
    if not (path := case_clip(spec.audio, case)):
        raise InputError(f"{case.audio} is not in {spec.audio}")
    return path


def recorded_clip(spec: RunSpec, case: Case) -> Clip:
    return read_clip(clip_path(spec, case), None if spec.voice else spec.channel)


def as_heard(spec: RunSpec, recorded: Clip) -> Clip:
    return degraded(recorded, spec.condition) if spec.condition else recorded


def heard_clip(spec: RunSpec, case: Case) -> Clip:
    return as_heard(spec, recorded_clip(spec, case))


def made_speech(spec: RunSpec) -> str:
    """Goes with each result, so that none passes for one on real, unchanged recordings."""
    voice, condition = f"synthetic speech ({spec.voice})", f"speech degraded by {spec.condition}"
    return ", ".join(([voice] if spec.voice else []) + ([condition] if spec.condition else []))
