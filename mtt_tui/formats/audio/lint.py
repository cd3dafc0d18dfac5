"""What is wrong with a truth file's clips, as far as no engine is needed to tell."""

from collections.abc import Sequence
from pathlib import Path

from mtt_tui.formats.audio.flaws import WORDINGS, find_flaw
from mtt_tui.formats.audio.folder import case_clip, find_clip
from mtt_tui.formats.audio.wav import probe, read_clip
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.text.display import counted


def check_clips(
    cases: Sequence[Case], folder: Path, truth: str, expected: bool, listen: bool, channel: int | None
) -> tuple[int, list[Problem]]:
    """How many of the cases have a readable clip, and the problems. `expected`: audio has a folder."""
    clips = {name: find_clip(folder, name) for name in {case.audio for case in cases}}
    if not any(clips.values()):
        message = (
            f"no audio was found in {folder} for {counted(len(cases), 'case')} (such as {cases[0].audio}). "
            "NLU-only runs need none; for speech, name the folder with --audio."
        )
        return 0, [Problem("error" if expected else "warning", message, truth)]
    problems = []
    for case in cases:
        try:
            if not (path := clips[case.audio] and case_clip(folder, case)):
                message = (
                    f"the audio file {case.audio} is not in {folder}. Correct the name, or add the file."
                )
                problems.append(Problem("error", message, truth, case.line))
            elif not listen:
                probe(path)
            elif flaw := find_flaw(read_clip(path, channel), case.text):
                state, remedy = WORDINGS[flaw]
                problems.append(
                    Problem("warning", f"the clip {case.audio} is {state}. {remedy}", truth, case.line)
                )
        except InputError as error:
            problems.append(Problem("error", f"{case.audio}: {error.problem.message}", truth, case.line))
    return len(cases) - sum(problem.level == "error" for problem in problems), problems
