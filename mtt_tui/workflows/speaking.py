"""Making the clips of a run from its transcriptions, each once."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from mtt_tui.config.options import RunOptions
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.voices import Voice, voice_of
from mtt_tui.formats.audio.flaws import spoken_words
from mtt_tui.formats.audio.wav import PHONE_RATE, probe, wav_bytes
from mtt_tui.formats.files import write_atomically
from mtt_tui.model.audio import Clip
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import EngineError, EngineUnusable, InputError, Problem
from mtt_tui.runs.clips import made_clip
from mtt_tui.text.display import counted
from mtt_tui.workflows.job import Listener

SECONDS = 20
_AT_ONCE = 50
_FAULTS_BEFORE_GIVING_UP = 5
_MISREAD = re.compile(r"[$€£¥]\s?\d|\d/\d")


async def speak(
    spec: RunSpec, options: RunOptions, cases: Iterable[Case], listener: Listener
) -> list[Problem]:
    """A text that the program fails on is a warning, and its rows go without a clip."""
    if not (spec.voice and options.speak):
        return []
    voice, rows = voice_of(options.speak, spec.scoring.language), [c for c in cases if not c.is_unchecked]
    if voice.folder != spec.audio:
        raise InputError(f"The speech program is no longer the {spec.voice} of this run. Start a new run.")
    faults = await _Speaker(voice, options.timeout or SECONDS).say_all([case.text for case in rows], listener)
    said = [(case, f"no clip was made: {faults[case.text]}") for case in rows if case.text in faults]
    if odd := [case for case in rows if _MISREAD.search(case.text)]:
        message = f"speech programs may misread $20 or 3/4, as in {counted(len(odd), 'row')}. Spell them out."
        said.append((odd[0], message))
    problems = [
        Problem("warning", message, case.source or str(spec.truth), case.line) for case, message in said
    ]
    listener.found_problems(problems)
    return problems


class _Speaker:
    def __init__(self, voice: Voice, seconds: float) -> None:
        self._voice, self._seconds, self._folder = voice, seconds, voice.folder

    async def say_all(self, texts: Sequence[str], listener: Listener) -> dict[str, str]:
        """Gives what went wrong, by text."""
        wanted = [text for text in dict.fromkeys(texts) if not made_clip(self._folder, text).is_file()]
        self._folder.mkdir(parents=True, exist_ok=True)
        for path in (made_clip(self._folder, text) for text in wanted if not spoken_words(text)):
            write_atomically(path, wav_bytes(Clip(path, bytes(2 * PHONE_RATE), PHONE_RATE)))
        worded, size = list(filter(spoken_words, wanted)), _AT_ONCE if self._voice.takes_many else 1
        queue = deque(worded[start : start + size] for start in range(0, len(worded), size))
        faults, made = dict[str, str](), 0
        while queue:
            listener.progressed(f"Speaking with {self._voice.name}", (made + len(faults)) / len(worded))
            try:
                await self._say(batch := queue.popleft())
                made += len(batch)
            except EngineError as error:
                if len(batch) > 1:
                    queue.extendleft([text] for text in reversed(batch))
                    continue
                faults[batch[0]] = str(error)
                if len(faults) == min(_FAULTS_BEFORE_GIVING_UP, len(worded)) and not any(
                    self._folder.glob("*.wav")
                ):
                    raise EngineUnusable(f"No clip could be made. {error}") from None
        return faults

    async def _say(self, texts: list[str]) -> None:
        with TemporaryDirectory(dir=self._folder) as scratch:
            files = await self._voice.speak(list(map(spoken_words, texts)), Path(scratch), self._seconds)
            for text, file in zip(texts, files, strict=True):
                try:
                    probe(file)
                except InputError as error:
                    raise EngineError(
                        f"{self._voice.name} wrote a bad file. {error.problem.message}"
                    ) from None
                file.replace(made_clip(self._folder, text))
