import asyncio
from pathlib import Path

from mtt_tui.engines.pipelines import Pipeline
from mtt_tui.engines.rasa.nlu_training import train_nlu
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset


class IdleTrainer:
    version, reads_markdown = "3.6.21", False

    async def train(self, config, **files):
        return None


def test_entities_whose_words_are_not_in_the_text_are_named():
    cases = (
        Case("fly to Oslo", "book", entities=(Annotation("city", value="Oslo"),)),
        Case("fly to the big apple", "book", entities=(Annotation("city", value="NYC"),)),
    )
    pipeline = Pipeline("light", "rasa", "pipeline: [{name: KeywordIntentClassifier}]")
    _, info = asyncio.run(train_nlu(IdleTrainer(), pipeline, Dataset(Path("t.tsv"), "tsv", cases)))
    (note,) = info.notes
    assert "without 1 entity mention" in note and 'city in "fly to the big apple"' in note
