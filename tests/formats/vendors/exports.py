"""A small export in each format, and ways to put one on the disk."""

import io
import json
import zipfile
from pathlib import Path

SECRET = "hunter2-webhook-key"


def as_json(value):
    return json.dumps(value, indent=1, ensure_ascii=False)


def as_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def zipped(files, top=""):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(top + name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def written(name, content):
    """Text, bytes, or the files of a folder or of a zip."""
    path = Path(name)
    if isinstance(content, dict) and path.suffix != ".zip":
        for inner, text in content.items():
            written(path / inner, text)
        return path
    content = zipped(content) if isinstance(content, dict) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def labels(case):
    assert all(case.text[each.start : each.end] == each.literal for each in case.entities)
    return [(each.label, each.literal) for each in case.entities]


def said(dataset, level):
    return "\n".join(str(problem) for problem in dataset.problems if problem.level == level)


CLU_UTTERANCES = [
    {
        "text": "🛫 fly to Oslo",
        "intent": "book",
        "dataset": "Train",
        "entities": [{"category": "city", "offset": 10, "length": 4}],
    },
    {"text": "hello", "intent": "greet", "dataset": "Train", "entities": []},
    {"text": "hello there", "intent": "greet", "dataset": "Test"},
]
CLU = {
    "projectFileVersion": "2022-05-01",
    "stringIndexType": "Utf16CodeUnit",
    "metadata": {"projectKind": "Conversation", "language": "en-us"},
    "assets": {
        "entities": [
            {
                "category": "city",
                "list": {"sublists": [{"listKey": "OSL", "synonyms": [{"values": ["Oslo", "Christiania"]}]}]},
            },
            {"category": "flight", "regex": {"expressions": [{"regexKey": "a", "regexPattern": r"SK\d+"}]}},
            {"category": "when", "prebuilts": [{"category": "DateTime"}]},
        ],
        "utterances": CLU_UTTERANCES,
    },
}
LUIS = {
    "luis_schema_version": "3.2.0",
    "culture": "de-de",
    "composites": [{"name": "To", "children": ["City"]}, {"name": "Order", "children": ["size", "dish"]}],
    "closedLists": [{"name": "City", "subLists": [{"canonicalForm": "Köln", "list": ["cgn"]}]}],
    "prebuiltEntities": [{"name": "number"}],
    "utterances": [
        {"text": "nach köln", "intent": "book", "entities": [{"entity": "To", "startPos": 5, "endPos": 8}]},
        {"text": "hallo", "intent": "greet", "entities": []},
    ],
}
_PHRASE = [
    {"text": "fly "},
    {"text": "me", "meta": "@sys.ignore"},
    {"text": " to "},
    {"text": "Oslo ", "meta": "@city", "alias": "to"},
]
ES = {
    "agent.json": as_json({"language": "en", "webhook": {"headers": {"key": SECRET}}}),
    "intents/a%2Fb.json": as_json({"name": "book"}),
    "intents/a%2Fb_usersays_en.json": as_json([{"data": _PHRASE}]),
    "intents/greet.json": as_json({"name": "greet", "contexts": []}),
    "intents/greet_usersays_en.json": as_json([{"data": [{"text": "hello"}]}]),
    "entities/city.json": as_json({"name": "city"}),
    "entities/city_entries_en.json": as_json([{"value": "OSL", "synonyms": ["Oslo"]}]),
}
OLD_ES = {
    "agent.json": ES["agent.json"],
    "intents/book.json": as_json({"name": "book", "userSays": [{"data": _PHRASE}]}),
    "intents/greet.json": as_json({"name": "greet", "userSays": [{"data": [{"text": "hello"}]}]}),
    "entities/city.json": as_json({"name": "city", "entries": [{"value": "OSL", "synonyms": ["Oslo"]}]}),
}
CX = {
    "agent.json": as_json({"defaultLanguageCode": "en"}),
    "webhooks/main.json": as_json({"genericWebService": {"password": SECRET}}),
    "intents/a%2Fb/a%2Fb.json": as_json(
        {"displayName": "book", "parameters": [{"id": "to", "entityType": "@city"}]}
    ),
    "intents/a%2Fb/trainingPhrases/en.json": as_json(
        {"trainingPhrases": [{"parts": [{"text": "fly me to "}, {"text": "Oslo", "parameterId": "to"}]}]}
    ),
    "intents/greet/greet.json": as_json({"displayName": "greet"}),
    "intents/greet/trainingPhrases/en.json": as_json({"trainingPhrases": [{"parts": [{"text": "hello"}]}]}),
    "entityTypes/city/city.json": as_json({"displayName": "city", "kind": "KIND_MAP"}),
    "entityTypes/city/entities/en.json": as_json({"entities": [{"value": "OSL", "synonyms": ["Oslo"]}]}),
}
MASSIVE = [
    {"locale": "ja-JP", "partition": partition, "intent": intent, "utt": plain, "annot_utt": marked}
    for partition, intent, plain, marked in (
        ("train", "alarm_set", "五時に起こして", "[time : 五時] に起こして"),
        ("train", "greet", "やあ", "やあ"),
        ("dev", "greet", "おはよう", "おはよう"),
        ("test", "alarm_set", "5:30に起こして", "[time : 5:30] に起こして"),
    )
]
SLURP = [
    {
        "sentence": "wake me on friday",
        "sentence_annotation": "Wake me on [date : Friday]",
        "intent": "set",
        "scenario": "alarm",
        "action": "set",
        "recordings": [{"file": "a.flac"}, {"file": "b.flac"}],
    },
    {"sentence": "hi", "sentence_annotation": "hi", "scenario": "general", "action": "greet"},
]
BIO = {"seq.in": "fly to  new york \nhello\n", "seq.out": "O O B-to I-to \nO\n", "label": "book\ngreet\n"}
CONLL = (
    "# text = Fly to Oslo!\n# intent = book\n1\tfly\tO\n2\tto\tO\n3\tOslo\tB-to\n4\t!\tO\n\n"
    "# text = hello\n# intent = greet\n1\thello\tO\n"
)
NEMO = [
    {
        "audio_filepath": "a.wav",
        "duration": 2.0,
        "text": "fly to oslo",
        "speaker": 7,
        "pred_text": "fly to slow",
    },
    {"audio_filepath": "b.wav", "offset": 1.5, "duration": 1, "text": "hello", "pred_text": ""},
]
COMMON_VOICE = (
    "client_id\tpath\tsentence\tup_votes\tage\tgender\taccents\tlocale\n"
    'ann\ta.mp3\t"Hei", sa han.\t\ttwenties\tfemale\tBergen\tnb-NO\n'
    'bob\tb.mp3\tGod "dag\t2\tsixties\t\t\tnb-NO\n'
)

WITH_INTENTS = {
    "clu.json": as_json(CLU),
    "utterances.json": as_json(CLU_UTTERANCES),
    "luis.json": as_json(LUIS),
    "batch.json": as_json(LUIS["utterances"]),
    "es.zip": ES,
    "es": ES,
    "old.zip": OLD_ES,
    "cx.zip": CX,
    "cx": CX,
    "massive.jsonl": as_lines(MASSIVE),
    "slurp.jsonl": as_lines(SLURP),
    "bio": BIO,
    "set.conll": CONLL,
}
EXPORTS = WITH_INTENTS | {"nemo.json": as_lines(NEMO), "voice.tsv": COMMON_VOICE}
