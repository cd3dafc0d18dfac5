"""`python -m tests.compatibility.surface FILE`: records what a release offers to other programs.

Run it at a release, into a new file under `releases/`. A record is never made again.
"""

import argparse
import ast
import contextlib
import inspect
import io
import json
import pkgutil
import re
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import mtt_tui
from mtt_tui.cli.main import COMMANDS, main

FIXTURES = Path(__file__).with_name("format-1")
# These run under another Python, or do their work when imported.
SCRIPTS = ("mtt_tui.__main__", "mtt_tui.engines.rasa.launcher")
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
JSON_FILES = ("speech-run/out.json", "story-run/out.json", "cross-validation/pooled/out.json")


def parameters(thing):
    """As Python writes them, without annotations: `["a", "b=1", "*", "c=None"]`. `None` if it has none."""
    try:
        signature = inspect.signature(thing)
    except (TypeError, ValueError):
        return None
    written = []
    for each in signature.parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(name.startswith("*") for name in written):
            written.append("*")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind, "")
        written.append(stars + each.name + ("" if each.default is each.empty else _default(each.default)))
    return written


def _default(value):
    """A record or a function may gain fields or move, so only a plain value is written out."""
    return f"={value!r}" if re.fullmatch(r"[^<(]*|\([^<(]*\)", repr(value)) else "=..."


def _defined_names(module):
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign) and "TypeVar(" not in ast.unparse(node):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from (name.id for name in ast.walk(target) if isinstance(name, ast.Name))
    yield from getattr(module, "__all__", ())


def _is_ours(thing):
    return (inspect.isclass(thing) or inspect.isroutine(thing) or hasattr(thing, "__wrapped__")) and str(
        getattr(thing, "__module__", "")
    ).startswith("mtt_tui")


def _members(kind):
    written = "".join(inspect.getsource(base) for base in kind.__mro__ if _is_ours(base))
    names = {name for base in kind.__mro__ if _is_ours(base) for name in vars(base)}
    for name in sorted(names):
        # Textual adds attributes of its own to every subclass.
        if not name.startswith("_") and re.search(rf"\b{name}\b", written):
            member = getattr(kind, name)
            yield name, parameters(member) if _is_ours(member) else None


def python_names():
    found = {}
    for info in pkgutil.walk_packages(mtt_tui.__path__, "mtt_tui."):
        if info.name in SCRIPTS:
            continue
        module = import_module(info.name)
        for name in _defined_names(module):
            if name.startswith("_") or name == "log":
                continue
            thing = getattr(module, name)
            found[f"{info.name}:{name}"] = parameters(thing) if _is_ours(thing) else None
            if inspect.isclass(thing) and _is_ours(thing):
                found |= {f"{info.name}:{name}.{member}": takes for member, takes in _members(thing)}
    return found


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
        parts = {"python": python_names(), "flags": flags(), "json": json_keys()}
    sections = (
        f'"{part}": {{\n' + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in items.items()) + "\n}"
        for part, items in parts.items()
    )
    path.write_text("{" + ",\n".join(sections) + "}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]).absolute())
