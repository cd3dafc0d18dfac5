"""The options that look only at the training data or its config, and so need no folds."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from mtt_tui.diagnosis.markings import Markings
from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.diagnosis.symptoms.wording import commonest, quoted
from mtt_tui.engines.base import in_thread
from mtt_tui.engines.local_nlu.config import with_minilm
from mtt_tui.engines.pipelines import Pipeline, load_pipeline
from mtt_tui.engines.training import trainer_of
from mtt_tui.experiments.sampling import dealt
from mtt_tui.fixes.disputes import marked_as
from mtt_tui.fixes.lesson import Config, Lesson
from mtt_tui.fixes.set_up_files import with_pipeline_of
from mtt_tui.improving.learner import NO_LESSON, baseline_trainer
from mtt_tui.improving.option import NotTried, Option, Setting
from mtt_tui.improving.results import Improvement, Overlap
from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs.runner import gathered
from mtt_tui.text.display import counted

_Answered = tuple[Case, Prediction]


class SettleConflicts(Option):
    """Where an intent's samples mark a value in two ways, the rarer way gives in."""

    kind = "settle_conflicts"
    trainings = rounds = 1

    async def tried(self) -> Improvement:
        learner, language = self.setting.learner, self.run.rules.language
        cases = learner.data.cases if any(case.entities for case in learner.data.cases) else ()
        markings = Markings([Copy.of(case, language) for case in cases])
        settled, values = dict[int, Case](), Counter[str]()
        for _, phrase, uses in markings.both_ways():
            (mark, most), (_, next_most) = Counter(use.mark for use in uses).most_common(2)
            models = [cases[use.sample] for use in uses if use.mark == mark]
            for use in (use for use in uses if use.mark != mark and most > next_most):
                old = settled.get(use.sample, cases[use.sample])
                if (new := marked_as(old, use.span, mark, models, language)) != old:
                    settled[use.sample] = new
                    values[quoted(" ".join(phrase))] += 1
        if not settled:
            raise NotTried("No value is marked mostly in one way, and often in another.")
        samples = counted(len(settled), "sample")
        lesson = Lesson(
            f"{samples} marked as most are", changed=tuple((cases[at], settled[at]) for at in settled)
        )
        trial, details = await self.setting.trial_of(lesson), [f"In dispute: {commonest(values)}."]
        return Improvement(self.kind, f"Settle the marks of {samples}", trial, learner.title, details, lesson)


class DropSuspects(Option):
    """The baseline cross-validates the training data's intents, whichever engine then judges the change."""

    kind = "drop_suspects"
    FOLDS = 3
    trainings, rounds = FOLDS + 1, 1
    FEWEST_SAMPLES = 6
    """Of an intent. With fewer, a fold's model hardly knows it."""
    SURE, HOPELESS = 0.5, 0.1
    NEAREST, FEWEST_BACKING = 5, 3
    FEWEST_EACH_WAY, LEAST_OVERLAP, MOST_OVERLAPS = 2, 0.08, 10

    async def tried(self) -> Improvement:
        learner = self.setting.learner
        samples = [case for case in learner.data.cases if case.intent and case.text.strip()]
        sizes = Counter(sample.intent for sample in samples)
        if sum(size >= self.FEWEST_SAMPLES for size in sizes.values()) < 2:
            raise NotTried("The training data is too small to cross-validate.")
        confused = [
            (sample, answer)
            for sample, answer in await self._cross_validated(samples)
            if answer.intent != sample.intent and sizes[sample.intent] >= self.FEWEST_SAMPLES
        ]
        self.setting.overlaps = self._overlaps(confused, sizes)
        doubted = [(sample, answer) for sample, answer in confused if self._is_doubtful(sample, answer)]
        doubted = list(self._outnumbered(doubted, samples))
        # An intent that would lose much is hard, and not mislabelled.
        lost = Counter(sample.intent for sample, _ in doubted)
        doubted = [(s, answer) for s, answer in doubted if 3 * lost[s.intent] <= sizes[s.intent]]
        if not doubted:
            raise NotTried("Cross-validating the training data casts doubt on no label.")
        count = counted(len(doubted), "sample")
        lesson = Lesson(f"{count} dropped", changed=tuple((s, replace(s, deleted=True)) for s, _ in doubted))
        pairs = Counter(f"{sample.intent} → {answer.intent}" for sample, answer in doubted)
        details = [
            f"A model that never saw them, and their nearest samples, say otherwise: {commonest(pairs, 3)}."
        ]
        trial = await self.setting.trial_of(lesson)
        return Improvement(
            self.kind, f"Drop {count} of doubtful intent", trial, learner.title, details, lesson
        )

    async def _cross_validated(self, samples: list[Case]) -> list[_Answered]:
        learner, plain = self.setting.learner, [Case(sample.text, sample.intent) for sample in samples]

        async def of(part: tuple[int, ...]) -> dict[int, object]:
            own = set(part)
            data = replace(learner.data, cases=tuple(case for at, case in enumerate(plain) if at not in own))
            answers = await learner.trainings.answers(
                baseline_trainer(), data, [plain[at].text for at in part]
            )
            return {at: answers[plain[at].text] for at in part}

        parts = dealt(plain, range(len(plain)), self.FOLDS, 0, self.run.rules.language)
        found = {at: answer for part in await gathered(map(of, parts)) for at, answer in part.items()}
        return [
            (each, answer) for at, each in enumerate(samples) if isinstance(answer := found[at], Prediction)
        ]

    def _is_doubtful(self, sample: Case, answer: Prediction) -> bool:
        own = next((each.confidence for each in answer.ranking if each.intent == sample.intent), None)
        return (answer.confidence or 0) >= self.SURE and (own or 0) < self.HOPELESS

    def _outnumbered(self, doubted: list[_Answered], samples: list[Case]) -> Iterator[_Answered]:
        """A small model is often sure and wrong, so the nearest samples must all be against the label too."""
        from mtt_tui.text.text_index import TextIndex

        index = TextIndex([sample.text for sample in samples])
        nearest = index.search([sample.text for sample, _ in doubted], self.NEAREST + 1)
        for (sample, answer), found in zip(doubted, nearest, strict=True):
            labels = Counter(samples[at].intent for at, _ in found if samples[at] is not sample)
            if not labels[sample.intent] and labels[answer.intent] >= self.FEWEST_BACKING:
                yield sample, answer

    def _overlaps(self, confused: list[_Answered], sizes: Counter[str | None]) -> list[Overlap]:
        between = defaultdict(list)
        for sample, answer in confused:
            one, other = sorted((sample.intent or "", answer.intent or ""))
            between[one, other].append((sample.intent or "", sample.text))
        found = [
            Overlap(pair, sorted(samples))
            for pair, samples in between.items()
            if min(sum(label == intent for label, _ in samples) for intent in pair) >= self.FEWEST_EACH_WAY
            and len(samples) >= self.LEAST_OVERLAP * sum(sizes[intent] for intent in pair)
        ]
        return sorted(found, key=lambda each: (-len(each.samples), each.intents))[: self.MOST_OVERLAPS]


class OtherPipeline(Option):
    kind = "pipeline"
    trainings = rounds = 1

    def __init__(self, setting: Setting, config: Config, sentence: str) -> None:
        super().__init__(setting)
        self._config, self._sentence = config, sentence

    @classmethod
    def offered(cls, setting: Setting) -> list[Self]:
        if not (setting.run.rules.mode.uses_nlu and (setting.configs or setting.run.record.spec.train)):
            return []
        learner, options = setting.learner, []
        own = learner.trainer.pipeline
        for path in setting.configs:
            if (other := load_pipeline(path)).kind != own.kind or not learner.is_own:
                remedy = "To compare two engines, run each, and use mtt diff."
                raise InputError(
                    f"this config is not for the run's engine as mtt can train it. {remedy}", path
                )
            text = other.text if learner.is_baseline else with_pipeline_of(own.text, other.text)
            options.append(cls(setting, Config(str(path.absolute()), text), f"Use the config {path.name}"))
        is_english_baseline = learner.is_own and learner.is_baseline and setting.run.rules.language == "en"
        if is_english_baseline and not (settings := own.local_settings()).embeddings:
            options.append(cls(setting, Config("minilm.yml", with_minilm(settings)), "Use MiniLM embeddings"))
        return options

    async def tried(self) -> Improvement:
        learner = self.setting.learner
        trainer = trainer_of(Pipeline.of_text(*self._config), learner.trainer.access)
        try:
            trainer.require_ready()
            await in_thread(trainer.fetch)
        except InputError as error:
            raise NotTried(str(error)) from None
        trial = await self.setting.trial_of(NO_LESSON, trainer)
        lesson = Lesson(f"the config {trainer.pipeline.name}", config=self._config)
        return Improvement(self.kind, self._sentence, trial, learner.title, [], lesson)
