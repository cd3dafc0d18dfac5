"""A weak engine that is too sure of itself: naive Bayes over whole words, from the file in $WEAK_TRAINING."""

import os
from functools import cache
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from mtt_tui import Prediction, Reading
from mtt_tui.formats.load import load_dataset


@cache
def model():
    samples = load_dataset(Path(os.environ["WEAK_TRAINING"])).cases
    pipeline = make_pipeline(CountVectorizer(), MultinomialNB(alpha=0.01))
    return pipeline.fit([each.text for each in samples], [each.intent for each in samples])


def interpret(text):
    chances = model().predict_proba([text])[0]
    ranking = tuple(Reading(str(model().classes_[i]), float(chances[i])) for i in (-chances).argsort()[:10])
    return Prediction(text, ranking[0].intent, ranking[0].confidence, ranking=ranking)
