"""`python -m tests.compatibility.surface FILE`: records what a release offers to other programs.

Run it at a release, into a new file under `releases/`. A record is never made again.
"""

import argparse
import contextlib
import io
import json
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import mtt_tui
from mtt_tui.cli.main import COMMANDS, main
from mtt_tui.config.options import OPTIONS
from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.registry import engine_class, installed_engines
from mtt_tui.engines.settings import COMMON_SETTINGS

FIXTURES = Path(__file__).with_name("format-1")
VIEWS = {
    "speech-run": ("intent", "entity", "speaker", "confusion", "confidence", "words", "cause"),
    "story-run": ("action", "coverage"),
    "cross-validation": ("suspect",),
}
JSON_COMMANDS = (
    "check truth.tsv",
    "diff speech-run speech-run",
    "report speech-run --filter status:failed",
    "report speech-run --fail-under pass_rate=0.1",
    "report story-run",
    "report cross-validation",
    *(f"report {run} --by {view}" for run, views in VIEWS.items() for view in views),
)
FOR_ENGINES = {
    "mtt_tui.engines.base": ["AsrEngine", "DialogueEngine", "EngineInfo", "NluEngine"],
    "mtt_tui.engines.http_client": ["HttpClient"],
    "mtt_tui.engines.settings": ["Setting"],
    "mtt_tui.engines.training": ["TrainableNlu"],
    "mtt_tui.model.answers": ["ActionChoice", "Entity", "Prediction", "Reading", "Transcript"],
    "mtt_tui.model.errors": ["EngineError", "EngineUnusable", "InputError", "TransientEngineError"],
}
JSON_FILES = ("speech-run/out.json", "story-run/out.json", "cross-validation/pooled/out.json")


def _flags(command, parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, below in action.choices.items():
                yield from _flags(f"{command} {word}", below)
        else:
            for flag in action.option_strings or [action.metavar or action.dest]:
                yield f"{command} {flag}", {"takes": action.nargs, "choices": list(action.choices or ())}


def flags():
    found = {}
    for name in ("app", *COMMANDS):
        parser = argparse.ArgumentParser()
        import_module(f"mtt_tui.cli.{name}").add_arguments(parser)
        found |= _flags("mtt" if name == "app" else f"mtt {name}", parser)
    return found


def settings():
    """The keys of `mtt.toml`, by table."""
    found = {"run": sorted(name for name, option in OPTIONS.items() if option.in_file)}
    for role in ("nlu", "asr", "dialogue"):
        for kind in installed_engines(role):
            own = engine_class(role, EngineSpec(kind)).SETTINGS
            found[f"{role}.{kind}"] = sorted(setting.name for setting in (*COMMON_SETTINGS, *own))
    return found


def python_names():
    """The API, and what the manual has an engine import."""
    named = {"mtt_tui": mtt_tui.__all__} | FOR_ENGINES
    return {
        module: [name for name in names if hasattr(import_module(module), name)]
        for module, names in named.items()
    }


def _keys(value, prefix=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield prefix + key
            # These hold the user's own words as keys.
            if key not in ("warnings", "expected", "got", "left_out"):
                yield from _keys(item, f"{prefix}{key}.")
    elif isinstance(value, list):
        for item in value:
            yield from _keys(item, prefix)


def json_keys():
    """Writes in the working directory."""
    shutil.copytree(FIXTURES, ".", dirs_exist_ok=True)
    documents = {}
    for command in JSON_COMMANDS:
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
            main([*command.split(), "--json"])
        documents[f"mtt {command}"] = out.getvalue()
    documents |= {name: Path(name).read_text() for name in JSON_FILES}
    return {name: sorted(set(_keys(json.loads(text)))) for name, text in documents.items()}


def record(path):
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        parts = {"flags": flags(), "settings": settings(), "python": python_names(), "json": json_keys()}
    sections = (
        f'"{part}": {{\n' + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in items.items()) + "\n}"
        for part, items in parts.items()
    )
    path.write_text("{" + ",\n".join(sections) + "}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())
