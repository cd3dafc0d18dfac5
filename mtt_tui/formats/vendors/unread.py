"""Formats that mtt knows and does not read, each with what to do instead."""

import re
from pathlib import Path

from mtt_tui.formats.decoding import TextFile
from mtt_tui.formats.packages import Package
from mtt_tui.model.errors import InputError

WHAT_IS_READ = (
    "mtt reads a table or JSON lines with a text and its intent or clip, and the formats that"
    " `mtt check --help` lists."
)
_KALDI = ("a Kaldi data folder", WHAT_IS_READ)
_AS_TABLE = "Put its utterances in a table with the columns text and intent."
_YAML, _JSON = (".yml", ".yaml"), (".json", ".jsonl")
_MARKS = {
    b"\xd0\xcf\x11\xe0": "this is an old or password-protected workbook. Save it as a plain .xlsx.",
    b"PAR1": "this is a Parquet file, which mtt does not read. Save it as CSV or JSON lines.",
    b"ARROW1": "this is an Arrow file, which mtt does not read. Save it as CSV or JSON lines.",
    b"\x1f\x8b": "this is compressed with gzip. Unpack it and name the data in it; a model goes to --model.",
}
_SUFFIXES = {
    ".blob": ("a Dialogflow CX agent in raw bytes", "Export it again, with JSON as the data format."),
    ".lu": ("a Bot Framework .lu file", "Turn it into a LUIS app's JSON with `bf luis:convert`."),
    ".conllu": ("a CoNLL-U treebank", "Give it a token a line, with an O, B- or I- tag last."),
}
_TEST_CASES = r"""^["']?test_cases["']? *:"""
_SIGNS = (
    (_YAML, r"^flows *:", "a file of Rasa Pro's flows", "Name NLU data or stories."),
    (_JSON, r'\A\s*\{\s*"(?:oos_)?(?:train|val|test)"\s*:\s*\[\s*\[', "a set of pairs in CLINC150's layout",
     WHAT_IS_READ),
    (_JSON, r'"from_name"\s*:', "Label Studio's full JSON", "Export it as JSON-MIN or CSV."),
    (_JSON, r'"interactionModel"\s*:', "an Alexa skill's interaction model", _AS_TABLE),
    (_JSON, r'"sampleUtterances"\s*:', "an Amazon Lex export", _AS_TABLE),
    (_JSON, r'"(?:dialog_nodes|counterexamples)"\s*:', "a Watson Assistant skill", _AS_TABLE),
    (_JSON, r'"(?:isTemplate|userSays|trainingPhrases)"\s*:', "one file of a Dialogflow export",
     "Name the export's zip or folder."),
)  # fmt: skip
_MEMBERS = (
    (("BotLocales/*/Intents/*/Intent.json",), "an Amazon Lex export", _AS_TABLE),
    (("app.json", "utterances/*.json"), "a Wit.ai export", _AS_TABLE),
    (("wav.scp",), *_KALDI),
    (("content.xml", "mimetype"), "an OpenDocument file", "Save it as .xlsx or .tsv."),
)


def refuse_unread_bytes(data: bytes, path: Path) -> None:
    for mark, message in _MARKS.items():
        if data.startswith(mark):
            raise InputError(message, path)
    if path.name in ("text", "wav.scp", "utt2spk", "segments") and path.with_name("wav.scp").exists():
        raise _refusal("part of " + _KALDI[0], _KALDI[1], path)
    if known := _SUFFIXES.get(path.suffix.lower()):
        raise _refusal(*known, path)


def refuse_unread_text(file: TextFile) -> None:
    if holds_test_cases(file):
        raise InputError("these test_cases talk to the running bot. Run them with `mtt test e2e`.", file.path)
    for suffixes, sign, what, remedy in _SIGNS:
        if file.path.suffix.lower() in suffixes and re.search(sign, file.text, re.MULTILINE):
            raise _refusal(what, remedy, file.path)


def holds_test_cases(file: TextFile) -> bool:
    return file.path.suffix.lower() in _YAML and bool(re.search(_TEST_CASES, file.text, re.MULTILINE))


def refuse_unread_package(package: Package) -> None:
    for patterns, what, remedy in _MEMBERS:
        if package.holds(patterns):
            raise _refusal(what, remedy, package.path)


def _refusal(what: str, remedy: str, path: Path) -> InputError:
    return InputError(f"this is {what}, which mtt does not read. {remedy}", path)
