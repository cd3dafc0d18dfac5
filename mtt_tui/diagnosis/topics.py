"""What the lines of a log are about, and which of those things the training data has nothing like."""

import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import randomized_svd

from mtt_tui.model.cases import Case
from mtt_tui.model.drafts import KNOWN, MAYBE_NEW, NEW
from mtt_tui.text.words import plain_words

Embed = Callable[[Sequence[str]], NDArray[np.float32]]
Indexes = NDArray[np.intp]
Matrix = Any

LINES_A_TOPIC = 25
_MOST_LINES, _MOST_SAMPLES = 4000, 10_000
"""Clustering is quadratic, so of a larger log it sees a sample. The other lines join the nearest topic."""
_ROWS_AT_ONCE = 500
_DIMENSIONS = 150
_SEEDS, _CORE, _REACH, _SMALLEST = 700, 12, 400, 6
_ODDS_IF_NEW = 30
"""How much likelier a text near a new topic is to be from the log than texts are in general."""
_WORTH_A_LOOK, _NEW = 6, 12
"""In log-likelihood. A core is picked from the log, which alone gives it some."""
_MOST_SHARED, _DAMPING = 0.3, 4
_FIRST_TOPICS = 10
"""Where fewer are new, those that may be fill up this many places."""


class Topic(NamedTuple):
    name: str
    kind: str
    closeness: dict[int, float]
    """By the index of each of its lines."""


class _Space:
    """Texts as unit vectors: of words, pairs and parts of words, or else of their meaning."""

    def __init__(self, texts: Sequence[str], samples: Sequence[Case], embed: Embed | None) -> None:
        self._embed = embed and _by_intent(embed, samples)
        options = {"sublinear_tf": True, "dtype": np.float32, "min_df": 2, "max_features": 40_000}
        self._parts = [TfidfVectorizer(analyzer=terms, **options) for terms in (_words_and_pairs, _grams)]
        if not embed:
            # A term that every text has keeps the vocabulary from being empty.
            self._parts = [part.fit([*texts, "zzzz", "zzzz"]) for part in self._parts]

    def of(self, texts: Sequence[str]) -> Matrix:
        if self._embed:
            return self._embed(texts)
        words, grams = (part.transform(texts) for part in self._parts)
        return normalize(sparse.hstack([0.7 * words, grams], "csr", np.float32))


def _by_intent(embed: Embed, samples: Sequence[Case]) -> Embed:
    """Plays down what varies within an intent, such as a city, so that lines meet by what they ask for."""
    if len(samples) <= _CORE:
        return embed
    vectors, intents = embed([sample.text for sample in samples]), np.array([s.intent or "" for s in samples])
    middle = vectors.mean(0)
    for intent in np.unique(intents):
        vectors[intents == intent] -= vectors[intents == intent].mean(0)
    spread, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    scale = (axes / np.sqrt(spread + _DAMPING * spread.mean() + 1e-6)).astype(np.float32)
    return lambda texts: normalize((embed(texts) - middle) @ scale)


def find_topics(
    texts: Sequence[str], counts: Sequence[int], samples: Sequence[Case], embed: Embed | None = None
) -> list[Topic]:
    """The new ones first, then the largest. `counts` has how often each text was said."""
    chance = Random(0)
    drawn = sorted(range(len(texts)), key=lambda at: -(chance.random() ** (1 / counts[at])))[:_MOST_LINES]
    known = chance.sample(list(samples), min(len(samples), _MOST_SAMPLES))
    seen = [*(texts[at] for at in drawn), *(sample.text for sample in known)]
    space = _Space(seen, known, embed)
    vectors = space.of(seen)
    lines, training = vectors[: len(drawn)], vectors[len(drawn) :]
    # Beside a far larger log, training would seem to have nothing like anything.
    searched = lines[: max(3 * len(known), 500)]
    unusual = list(_unusual(searched, training, known)) if len(known) > _CORE else []
    rest = np.setdiff1d(np.arange(len(drawn)), [at for group, _ in unusual for at in group])
    groups = [*(group for group, _ in unusual), *(rest[group] for group in _clusters(lines[rest]))]
    centres = normalize(np.vstack([np.asarray(lines[group].sum(0)).reshape(1, -1) for group in groups]))
    own = {drawn[at]: number for number, group in enumerate(groups) for at in group}
    members: list[dict[int, float]] = [{} for _ in groups]
    for start in range(0, len(texts), _MOST_LINES):
        closeness = space.of(texts[start : start + _MOST_LINES]) @ centres.T
        for at, (row, nearest) in enumerate(zip(closeness, closeness.argmax(1).tolist(), strict=True), start):
            number = own.get(at, nearest)
            members[number][at] = float(row[number])
    names = _names([[texts[drawn[at]] for at in group] for group in groups])
    new = sum(evidence >= _NEW for _, evidence in unusual)
    first = max(new, min(len(unusual), _FIRST_TOPICS))
    kinds = [NEW] * new + [MAYBE_NEW] * (first - new) + [KNOWN] * (len(groups) - first)
    topics = list(map(Topic, names, kinds, members))
    return topics[:first] + sorted(topics[first:], key=lambda each: -sum(counts[at] for at in each.closeness))


def _unusual(lines: Matrix, training: Matrix, samples: list[Case]) -> Iterator[tuple[Indexes, float]]:
    """Groups of lines with hardly a sample among them, each with its evidence, the strongest first.

    From each promising line, a core of its nearest lines is found. All texts are ranked by their closeness
    to that core, and the group reaches as far down as lines outweigh samples best.
    """
    count, total = lines.shape[0], lines.shape[0] + len(samples)
    if count <= 2 * _CORE:
        return
    by_words = sparse.issparse(lines)
    every = sparse.vstack([lines, training], "csr").T.tocsr() if by_words else np.vstack([lines, training]).T
    near, from_log = np.empty((count, total), np.float32), np.empty(count)
    for start in range(0, count, _ROWS_AT_ONCE):
        block = lines[start : start + _ROWS_AT_ONCE] @ every
        # Raised, so that the nearest count most.
        block = block.toarray() ** 1.5 if by_words else np.maximum(block, 0) ** 2
        block[np.arange(len(block)), start + np.arange(len(block))] = 0
        near[start : start + len(block)] = block
        from_log[start : start + len(block)] = (_top(block, _CORE) < count).mean(1)
    pull = near[np.argsort(-from_log, kind="stable")[:_SEEDS]]
    for _ in range(2):
        cores = _top(pull[:, :count], _CORE)
        starts = np.arange(0, cores.size + 1, _CORE)
        pull = (
            sparse.csr_array((np.ones(cores.size, np.float32), cores.ravel(), starts), (len(cores), count))
            @ near
        )
    ranked = _top(pull, min(_REACH, total - 1))
    ranked = np.take_along_axis(ranked, np.argsort(-np.take_along_axis(pull, ranked, 1), 1), 1)
    against = -math.log((_ODDS_IF_NEW * count + len(samples)) / total)
    steps = np.where(ranked < count, math.log(_ODDS_IF_NEW) + against, against)
    evidence = np.where(np.take_along_axis(pull, ranked, 1) > 0, steps, against).cumsum(1)
    is_odd, is_taken = _fits_no_intent(lines, training, samples), np.zeros(count, bool)
    if not by_words:
        is_odd &= from_log > (2 * count + total) / (3 * total)
    for seed in np.argsort(-evidence.max(1), kind="stable"):
        group = ranked[seed, : evidence[seed].argmax() + 1]
        group = group[group < count]
        if (
            evidence[seed].max() >= _WORTH_A_LOOK
            and len(group) >= _SMALLEST
            and is_taken[group].mean() <= _MOST_SHARED
        ):
            is_taken[group := group[~is_taken[group]]] = True
            yield (
                (odd if len(odd := group[is_odd[group]]) >= _SMALLEST - 1 else group),
                float(evidence[seed].max()),
            )


def _fits_no_intent(lines: Matrix, training: Matrix, samples: list[Case]) -> NDArray[np.bool_]:
    """Whether each line is in the half of the log that the training intents claim least."""
    labels = [sample.intent or "" for sample in samples]
    if not 2 < len(set(labels)) <= 500:
        return np.ones(lines.shape[0], bool)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        claims = LinearSVC(tol=0.1, dual=True, random_state=0).fit(training, labels).decision_function(lines)
    return np.asarray(claims.max(1) <= np.median(claims.max(1)))


def _top(scores: Matrix, count: int) -> Indexes:
    return np.argpartition(-scores, count, axis=1)[:, :count]


def _clusters(vectors: Matrix) -> list[Indexes]:
    count = vectors.shape[0]
    if count < 2 * _SMALLEST:
        return [np.arange(count)] if count else []
    if sparse.issparse(vectors):
        left, sizes, _ = randomized_svd(
            vectors, min(_DIMENSIONS, count - 1, vectors.shape[1]), n_iter=3, random_state=0
        )
        vectors = normalize(left * sizes)
    # A small log gets smaller topics.
    labels = AgglomerativeClustering(max(count // LINES_A_TOPIC, round(math.sqrt(count) / 1.5))).fit_predict(
        vectors
    )
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _words_and_pairs(text: str) -> list[str]:
    words = plain_words(text)
    return [*words, *map(" ".join, pairwise(words))]


def _grams(text: str) -> list[str]:
    padded = [f" {word} " for word in plain_words(text)]
    return [word[start : start + 4] for word in padded for start in range(max(len(word) - 3, 1))]


def _names(groups: list[list[str]]) -> list[str]:
    """Each by the terms that many of its lines have, and few other lines. No two are alike."""
    having = [
        Counter(term for text in texts for term in dict.fromkeys(_words_and_pairs(text))) for texts in groups
    ]
    everywhere, total, names = Counter[str](), sum(map(len, groups)), dict[str, None]()
    for own in having:
        everywhere.update(own)
    for own, texts in zip(having, groups, strict=True):
        chosen = list[str]()
        telling = {
            term: count * math.log(1 + total / everywhere[term]) * (1.2 if " " in term else 1)
            for term, count in own.items()
            if count >= min(max(2, len(texts) / 8), len(texts))
        }
        for term in sorted(telling, key=lambda term: (_is_plain(term), -telling[term])):
            is_repeat = {word[:5] for word in term.split()} & {word[:5] for word in " ".join(chosen).split()}
            # Plain words name a topic only as a phrase that half of it has, such as "how much".
            is_empty = _is_plain(term) and (chosen or " " not in term or own[term] < len(texts) / 2)
            if len(chosen) < 3 and not is_repeat and not is_empty:
                chosen.append(term)
        name = ", ".join(chosen) or "mixed"
        names[
            next(each for n in range(1, len(groups) + 1) if (each := name + f" {n}" * (n > 1)) not in names)
        ] = None
    return list(names)


def _is_plain(term: str) -> bool:
    """Whether it has a word that says little."""
    return any(len(word) < 2 or word.partition("'")[0] in ENGLISH_STOP_WORDS for word in term.split())
