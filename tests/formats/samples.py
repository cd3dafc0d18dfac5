"""Small files for the readers' tests."""

from pathlib import Path

from mtt_tui.formats.load import load_dataset

HEADER = "speaker\tcodedWvnm\ttranscription\tannotation\tintent\n"


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load(name, content):
    return load_dataset(write(name, content))


def project(samples, before="", language="eng-USA"):
    """A TRSX whose first sample is on line 3."""
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<project xmlns:nuance="https://developer.nuance.com/mix/nlu/trsx" nuance:version="2.6" '
        f'xml:lang="{language}">{before}<samples>\n{samples}\n</samples></project>\n'
    )


def mark(concept, content):
    return f'<annotation conceptref="{concept}">{content}</annotation>'


def labels(dataset):
    return [(case.speaker, case.audio, case.text, case.entities, case.intent) for case in dataset.cases]


def places(dataset):
    return [(problem.level, problem.line) for problem in dataset.problems]
