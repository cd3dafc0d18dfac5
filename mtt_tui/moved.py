"""Where released names live now. Importing one from its old place goes on working."""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


def _now(place: str) -> Any:
    module, _, name = place.partition(":")
    found = import_module(f"mtt_tui.{module}")
    return getattr(found, name) if name else found


def _tab(view: str) -> Callable[[Any], Any]:
    return lambda desk: _now("ui.views.tables:tabulate")(view, desk)


MODULES = {
    "triage.text_index": "text.text_index",
    "cli.compare_core": "cli.test_core",
    "cli.detach": "cli.plain_run",
    "cli.diff_text": "cli.diff",
    "cli.experiment_summary": "cli.experiment",
    "cli.report_text": "cli.report",
    "config.file": "config.options",
    "config.newest": "config.folders",
    "dialogue.runner": "dialogue.replay",
    "dialogue.slash": "dialogue.turns",
    "engines.http_nlu.offsets": "engines.http_nlu.answer",
    "engines.local_dialogue.training": "engines.local_dialogue.model",
    "engines.local_nlu.settings": "engines.local_nlu.config",
    "engines.local_nlu.tagger_features": "engines.local_nlu.tagger",
    "engines.rasa.borrowing": "engines.rasa.trainer",
    "engines.rasa.events": "engines.rasa.bot",
    "engines.rasa.training_data": "engines.rasa.nlu_training",
    "experiments.attempts": "experiments.running.attempts",
    "experiments.comparison_files": "experiments.results.files",
    "experiments.conclusions": "experiments.results.conclusions",
    "experiments.conductor": "experiments.running.cells",
    "experiments.core": "experiments.core.subject",
    "experiments.core_files": "experiments.core.files",
    "experiments.core_folder": "experiments.core.folder",
    "experiments.core_study": "experiments.core.study",
    "experiments.core_training": "experiments.core.training",
    "experiments.lead": "experiments.results.standings",
    "experiments.nlu": "experiments.nlu.subject",
    "experiments.nlu_files": "experiments.nlu.files",
    "experiments.nlu_study": "experiments.nlu.study",
    "experiments.pooled_training": "experiments.nlu.pooling",
    "experiments.pooling": "experiments.nlu.pooling",
    "experiments.rasa_figures": "experiments.nlu.subject",
    "experiments.request": "experiments.manifest",
    "experiments.resources": "experiments.subject",
    "experiments.run_folders": "experiments.nlu.files",
    "experiments.slots": "experiments.running.slots",
    "experiments.standings": "experiments.results.standings",
    "formats.adjmap_rewrite": "formats.adjmap",
    "formats.annotation": "formats.table.annotation",
    "formats.audio_folder": "formats.audio.folder",
    "formats.backups": "formats.files",
    "formats.bot": "formats.rasa.project",
    "formats.delimited": "formats.table.delimited",
    "formats.domain": "formats.rasa.domain",
    "formats.halves": "formats.load",
    "formats.known_tsv": "formats.table.known",
    "formats.rasa_data": "formats.rasa.data",
    "formats.rasa_json": "formats.rasa.json_data",
    "formats.rasa_json_writer": "formats.rasa.json_data",
    "formats.rasa_markdown": "formats.rasa.markdown",
    "formats.rasa_markdown_writer": "formats.rasa.markdown",
    "formats.rasa_markup": "formats.rasa.markup",
    "formats.rasa_yaml": "formats.rasa.yaml_reader",
    "formats.rasa_yaml_writer": "formats.rasa.yaml_writer",
    "formats.stories.turns": "formats.stories.blocks",
    "formats.strict_json": "formats.syntax.strict_json",
    "formats.suffixes": "formats.registry",
    "formats.toml": "formats.syntax.toml",
    "formats.trsx": "formats.mix.trsx",
    "formats.trsx_rewrite": "formats.mix.rewrite",
    "formats.trsx_sentence": "formats.mix.sentence",
    "formats.truth_header": "formats.table.header",
    "formats.truth_rewrite": "formats.table.rewrite",
    "formats.truth_table": "formats.table.rows",
    "formats.truth_tsv": "formats.table.tsv",
    "formats.truth_xlsx": "formats.table.xlsx",
    "formats.typed_json": "formats.syntax.strict_json",
    "formats.wav": "formats.audio.wav",
    "formats.yaml_nodes": "formats.syntax.yaml_nodes",
    "reports.curves": "experiments.results.files",
    "reports.rasa.shapes": "reports.rasa.files",
    "reports.rasa.wording": "reports.headline",
    "reports.score_line": "reports.headline",
    "reports.story_steps": "reports.transcript",
    "reports.write": "workflows.report",
    "runs.nesting": "runs.history",
    "runs.raw_entities": "runs.store",
    "runs.vocabulary": "runs.revisable",
    "scoring.rasa_view.evaluation": "scoring.rasa_view.report",
    "scoring.rasa_view.tokens": "scoring.rasa_view.entities",
    "scoring.spans": "text.spans",
    "scoring.turns": "scoring.stories",
    "text.tokens": "text.normalise",
    "triage.accept": "triage.editing.accept",
    "triage.causes.speakers": "triage.causes.ranking",
    "triage.editor": "triage.editing.editor",
    "triage.edits": "triage.editing.edits",
    "triage.export": "triage.editing.export",
    "triage.journal": "triage.editing.journal",
    "triage.known": "triage.editing.known",
    "triage.outcome": "triage.editing.edits",
    "triage.plain_words": "text.words",
    "triage.rule_hints": "triage.editing.rule_hints",
    "triage.save_plan": "triage.editing.save_plan",
    "triage.saving": "triage.editing.saving",
    "ui.screens.engine_form": "ui.screens.engines",
    "ui.widgets.tab_line": "ui.widgets.bars",
}

_TABS = {"causes": "cause", "suspects": "suspect", "intents": "intent", "entities": "entity"}
_TABS |= {"actions": "action", "untested": "coverage", "by_speaker": "speaker", "speech": "words"}
_TABS |= {"confusions": "confusion", "confidence": "confidence"}

NAMES: dict[str, dict[str, Any]] = {
    "cli.compare_core": {"execute": "cli.test_core:compare_models"},
    "cli.experiment": {"execute": "cli.test_nlu:run_experiment"},
    "engines.base": {"entity_value": lambda entity: entity.value_or_literal},
    "engines.local_nlu.intent_features": {"Floats": "engines.local_nlu.sentences:Floats"},
    "experiments.running.cells": {"Conductor": ":CellRunner"},
    "formats.load": {"holds_nlu": "formats.rasa.load:holds_nlu"},
    "formats.stories.turns": {"entity_value": lambda entity: entity.value_or_literal},
    "reports.case_text": {"earns_credit": lambda verdict: verdict.is_pass},
    "reports.tables": {"View": ":Table", "Row": ":Values", "VIEWS": "reports.views:VIEWS"},
    "runs.scored": {"News": ":NewAnswers"},
    "triage.asked": {"is_clean_pass": lambda verdict: verdict.is_pass, "rate": "scoring.tally:rate"},
    "triage.breakdown": {"Row": ":Scores"},
    "triage.unseen": {"expected_words": lambda annotation: annotation.words},
    "ui.views.tables": {name: _tab(view) for name, view in _TABS.items()},
    "ui.widgets.comparison": {"Row": tuple},
    "ui.widgets.transcript": {"MOST_RUNNERS_UP": "reports.transcript:MOST_RUNNERS_UP"},
    "ui.widgets.truth_preview": {"Look": ":StartText"},
}
"""By old module: `module:name`, `:name` in the same module, or what stands in for it."""


class OldPlaces(SourceFileLoader):
    """Finds and loads the modules of the two tables."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        old = name.removeprefix("mtt_tui.")
        if old == name or not (old in MODULES or old in NAMES):
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = cls(name, spec.origin or "")
        return spec

    def exec_module(self, module: ModuleType) -> None:
        old = self.name.removeprefix("mtt_tui.")

        def moved(name: str) -> Any:
            if (found := NAMES.get(old, {}).get(name)) is not None:
                return _now(old + found if found[0] == ":" else found) if isinstance(found, str) else found
            # Where a module became a package, its sub-modules are for the import system to find.
            is_below = PathFinder.find_spec(name, vars(module).get("__path__", []))
            if old in MODULES and not (is_below or name.startswith("__")):
                return _now(f"{MODULES[old]}:{name}")
            raise AttributeError(f"module {self.name!r} has no attribute {name!r}")

        if self.path:
            super().exec_module(module)
        elif old not in NAMES:
            # The very same module, so that patching a name through either path has its effect.
            sys.modules[self.name] = _now(MODULES[old])
        vars(module)["__getattr__"] = moved
