"""What a run of stories needs beyond any other run: a bot to learn from, its names, and Rasa's files."""

from dataclasses import asdict
from pathlib import Path

from mtt_tui.config.rasa_project import DATA
from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.registry import nlu_abilities
from mtt_tui.formats.rasa.project import find_domain, find_project, load_bot
from mtt_tui.formats.stories.finding import is_test_file
from mtt_tui.model.dataset import Bot
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import Domain, StoryFormat
from mtt_tui.reports.rasa.files import RasaFileOptions
from mtt_tui.reports.rasa.folder import mark_baseline
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore

_REQUEST = "story_files"


def load_training_bot(spec: RunSpec) -> Bot | None:
    """What the built-in baseline learns from. Other engines, and a saved model, need nothing."""
    if not nlu_abilities(spec).learns:
        return None
    project = find_project(spec.truth) or (spec.domain and spec.domain.parent)
    if not (project and (domain := spec.domain or find_domain(project))):
        raise InputError(
            "The built-in baseline needs the bot's domain.yml, and found none in this folder or above."
            " Name it with --domain, or choose a trained bot with --model or --nlu-engine rasa=URL.",
            spec.truth,
        )
    data = spec.train or project / DATA
    for path in (data, *spec.more_train):
        if not path.exists():
            raise InputError("no such file or folder. Name the bot's training stories with --train.", path)
    return load_bot(domain, data, more=spec.more_train)


def training_caveats(spec: RunSpec) -> tuple[Problem, ...]:
    project = find_project(spec.truth)
    data = spec.train or (project and project / DATA)
    if not (data and spec.truth.is_relative_to(data)) or is_test_file(spec.truth) or spec.mode is Mode.CHAT:
        return ()
    message = "these are the bot's training stories, so passing them shows memory, not accuracy."
    return (Problem("warning", message, str(spec.truth)),)


def store_names(store: RunStore, domain: Domain) -> None:
    """For telling which intents and actions no test reaches."""
    store.save("domain", {"intents": list(domain.intents), "actions": list(domain.actions)})


def request_story_files(
    store: RunStore, out: Path, story_format: StoryFormat, options: RasaFileOptions
) -> None:
    """Kept with the run, so that whichever process finishes it writes them."""
    store.save(_REQUEST, {"out": str(out.absolute()), "format": story_format, "options": asdict(options)})


def write_requested_story_files(run: ScoredRun) -> Path | None:
    """Returns their folder, if any were requested."""
    if not (request := run.store.load(_REQUEST)):
        return None
    from mtt_tui.reports.rasa.stories import write_story_files

    out = Path(request["out"])
    write_story_files(run, out, request["format"], RasaFileOptions(**request["options"]))
    mark_baseline(out, "stories", run.record)
    return out
