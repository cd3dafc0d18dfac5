"""Fits the intent classifier. This is the only module that needs scikit-learn."""

import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack
from scipy.special import log_softmax
from sklearn.svm import LinearSVC

from mtt_tui.engines.local_nlu.embeddings import Embeddings
from mtt_tui.engines.local_nlu.intent_features import Featuriser
from mtt_tui.engines.local_nlu.intents import IntentClassifier, SparseWeights, Weights
from mtt_tui.engines.local_nlu.sentences import Floats, Sentence

Integers = NDArray[np.intp]
_Fit = Callable[[csr_matrix, Integers], Weights]

_BAYES_SHARE = 0.03
_BAYES_SMOOTHING = 0.005
_FOLDS = 5
_SENTENCES_PER_REPORT = 200
_ENOUGH_HELD_OUT = 1000
# Counted in weights. Fitting a table takes about 18 bytes for each.
_LARGEST_TABLE = 40_000_000
_FITTED_AT_ONCE = 10_000_000
_MOST_KEPT = 16_000_000
_USUAL_SCALE = 5.0
_SCALES = _USUAL_SCALE * 1.03 ** np.arange(-100, 50)
# liblinear draws from one random generator for the whole process.
_ONE_FIT_AT_A_TIME = threading.Lock()


def train_intents(
    sentences: Sequence[Sentence],
    intents: Sequence[str],
    cost: float,
    embeddings: Embeddings | None,
    report: Callable[[float], None],
) -> IntentClassifier:
    names = sorted(set(intents))
    featuriser = Featuriser.fit(sentences, embeddings)
    if len(names) < 2:
        weights = np.zeros((featuriser.width + 1, len(names)), np.float32)
        return IntentClassifier(tuple(names), featuriser, weights, _USUAL_SCALE)
    numbers = {name: number for number, name in enumerate(names)}
    labels = np.array([numbers[intent] for intent in intents])
    if embeddings:
        embeddings.prepare(sentences, lambda done: report(0.3 * done))
    matrix = _matrix(featuriser, sentences, lambda done: report(0.3 if embeddings else 0.3 * done))
    fits_whole = featuriser.width * len(names) <= _LARGEST_TABLE
    fit: _Fit = partial(
        _fit_weights if fits_whole else _fit_sparse_weights, cost=cost, terms=featuriser.term_width
    )
    report(0.3)
    scale = _fit_scale(matrix, labels, _folds(sentences, intents), fit)
    report(0.6)
    return IntentClassifier(tuple(names), featuriser, fit(matrix, labels), scale)


def _matrix(
    featuriser: Featuriser, sentences: Sequence[Sentence], report: Callable[[float], None]
) -> csr_matrix:
    vectors = []
    for done, sentence in enumerate(sentences):
        if done % _SENTENCES_PER_REPORT == 0:
            report(done / len(sentences))
        vectors.append(featuriser.vector(sentence))
    columns, values = zip(*vectors, strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    parts = (np.concatenate(values, dtype=float), np.concatenate(columns, dtype=np.int32), starts)
    return csr_matrix(parts, shape=(len(sentences), featuriser.width))


def _fit_weights(matrix: csr_matrix, labels: Integers, cost: float, terms: int) -> Floats:
    """An SVM with a little naive Bayes added, which helps where it hesitates. Both are linear.

    Bayes needs counts, so it sees only the first `terms` columns.
    """
    weights = _svm_weights(matrix, labels, cost)
    for label in range(weights.shape[1]):
        mass = _term_mass(matrix, labels == label, terms)
        weights[:terms, label] += _BAYES_SHARE * np.log(mass / mass.mean())
    return weights


def _fit_sparse_weights(matrix: csr_matrix, labels: Integers, cost: float, terms: int) -> SparseWeights:
    """The same model, less each intent's smallest weights. They are fitted a few intents at a time."""
    intents, width = int(labels.max()) + 1, matrix.shape[1]
    step, kept = max(_FITTED_AT_ONCE // width, 2), min(_MOST_KEPT // intents, width - 1)
    rows, bias, floor = [], np.empty(intents, np.float32), np.empty(intents, np.float32)
    for first in range(0, intents, step):
        group = _svm_weights(
            matrix, np.where((first <= labels) & (labels < first + step), labels, intents), cost
        )
        for label in range(first, min(first + step, intents)):
            weights, bias[label] = group[:-1, label - first].copy(), group[-1, label - first]
            mass = _term_mass(matrix, labels == label, terms)
            weights[:terms] += _BAYES_SHARE * np.log(mass / _BAYES_SMOOTHING)
            floor[label] = _BAYES_SHARE * np.log(_BAYES_SMOOTHING / mass.mean())
            sizes = np.abs(weights)
            weights[sizes <= np.partition(sizes, -kept - 1)[-kept - 1]] = 0
            rows.append(csr_matrix(weights))
    by_feature = vstack(rows, "csr").tocsc()
    starts, owners = (part.astype(np.int32, copy=False) for part in (by_feature.indptr, by_feature.indices))
    return SparseWeights(starts, owners, by_feature.data, bias, floor, terms)


def _term_mass(matrix: csr_matrix, rows: NDArray[np.bool_], terms: int) -> NDArray[np.float64]:
    return np.asarray(matrix[rows].sum(axis=0) + _BAYES_SMOOTHING, float).ravel()[:terms]


def _svm_weights(matrix: csr_matrix, labels: Integers, cost: float) -> Floats:
    with _ONE_FIT_AT_A_TIME, warnings.catch_warnings():
        # One sample per intent draws a warning, and so do contradictory samples; the fit still serves.
        warnings.simplefilter("ignore", UserWarning)
        svm = LinearSVC(C=cost, dual=True, tol=0.01, random_state=0).fit(matrix, labels)
    weights = np.ascontiguousarray(np.vstack([svm.coef_.T, svm.intercept_], dtype=np.float32))
    return np.hstack([-weights, weights]) if len(svm.classes_) == 2 else weights


def _folds(sentences: Sequence[Sentence], intents: Sequence[str]) -> Integers:
    """Each sample's fold, shared with its repeats. An intent's first is in none, so every fit knows it."""
    ranks: defaultdict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
    folds = []
    for sentence, intent in zip(sentences, intents, strict=True):
        rank = ranks[intent].setdefault(sentence.words, len(ranks[intent]))
        folds.append((rank - 1) % _FOLDS if rank else -1)
    return np.array(folds)


def _fit_scale(matrix: csr_matrix, labels: Integers, folds: Integers, fit: _Fit) -> float:
    """The factor under which held-out samples' true intents are likeliest."""
    # The pull towards the usual factor decides only when few samples can be held out.
    losses = 2 * np.log(_SCALES / _USUAL_SCALE) ** 2
    held_out = 0
    for fold in range(folds.max() + 1):
        rows = np.flatnonzero(folds == fold)
        weights = fit(matrix[folds != fold], labels[folds != fold])
        rows = rows[:: 1 + len(rows) // (4 * _ENOUGH_HELD_OUT)]
        if isinstance(weights, SparseWeights):
            rows = rows[:: 1 + len(rows) * len(weights.bias) // _FITTED_AT_ONCE]
            margins = np.array([weights.margins((row.indices, row.data)) for row in matrix[rows]])
        else:
            margins = matrix[rows] @ weights[:-1] + weights[-1]
        del weights
        truth = (np.arange(len(rows)), labels[rows])
        losses -= [log_softmax(margins * scale, axis=1)[truth].sum() for scale in _SCALES]
        held_out += len(rows)
        if held_out >= _ENOUGH_HELD_OUT:
            break
    return round(float(_SCALES[losses.argmin()]), 3)
