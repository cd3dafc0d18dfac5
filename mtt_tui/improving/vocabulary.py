"""The option of telling the recogniser the words that it mishears."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import AsyncExitStack, nullcontext
from dataclasses import replace
from typing import Self

from mtt_tui.config.spec import RunSpec
from mtt_tui.diagnosis.speech import slips_in, wrongly_heard
from mtt_tui.diagnosis.symptoms.wording import commonest
from mtt_tui.engines.base import NluEngine
from mtt_tui.engines.meter import Budget
from mtt_tui.engines.registry import abilities_of, nlu_abilities
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.improving.option import NotTried, Option, Setting
from mtt_tui.improving.results import Improvement
from mtt_tui.improving.trainings import Kept
from mtt_tui.model.answers import Answers, Stage, Transcript
from mtt_tui.model.errors import InputError
from mtt_tui.runs.runner import Runner, Task, run_workers
from mtt_tui.runs.stages import heard_speech
from mtt_tui.scoring.tally import word_error_rate
from mtt_tui.text.display import counted, percent
from mtt_tui.text.normalise import tokenize
from mtt_tui.workflows.job import Listener
from mtt_tui.workflows.reopening import reopened, require_same, respecified

MOST_WORDS = 50
_LEAST_MISHEARD = 0.2
"""A recogniser knows a word that it hears rightly more often than this leaves."""
_SHORTEST_IN_A_VALUE, _SHORTEST = 3, 4
# Verbs of asking and fillers, which the library's list of common words lacks.
_EVERYDAY = frozenset(
    ("want", "wanna", "need", "like", "make", "know", "tell", "does", "going", "gonna", "just", "help",
     "look", "think", "okay", "yeah", "hello", "thanks", "thank", "good", "right", "really", "lots", "come")
)  # fmt: skip
_RUN_AGAIN = "Run the truth file again."


class Vocabulary(Option):
    kind = "vocabulary"

    @classmethod
    def offered(cls, setting: Setting) -> list[Self]:
        spec = setting.run.record.spec
        if not (spec.mode.uses_asr and spec.asr):
            return []
        if not abilities_of("asr", spec.asr).takes_vocabulary:
            raise NotTried(f'The ASR engine "{spec.asr.title}" takes no vocabulary.')
        return [cls(setting)]

    @property
    def requests(self) -> int:
        spec = self.run.record.spec
        engines = [abilities_of("asr", spec.asr), *([nlu_abilities(spec)] if spec.mode.uses_nlu else [])]
        return 0 if all(each.runs_here for each in engines) else len(engines) * len(self.cases.positions)

    async def tried(self) -> Improvement:
        run, cases = self.run, self.cases
        if not (words := self._words(cases.positions)):
            raise NotTried("The recogniser mishears no word of the domain.")
        try:
            spec = respecified(run.record, self.setting.flags)[0]
        except InputError as error:
            raise NotTried(str(error)) from None
        lists = [(self._words(fold.sources), fold.tested) for fold in cases.folds(fewest=2)]
        with nullcontext() if self.requests else Budget(None).in_force():
            answers = await self._answers(spec, lists)
        put_in, anyway = Counter[str](), Counter[str]()
        for own, tested in lists:
            for counts, source in ((put_in, answers), (anyway, run.answers)):
                heard = ((run.cases[at].text, source[at].asr) for at in tested)
                pairs = ((said, each.text) for said, each in heard if isinstance(each, Transcript))
                counts.update(wrongly_heard(own, pairs, run.rules))
        which = f": {commonest(put_in)}" if put_in else ""
        details = [
            f"The words: {', '.join(words)}.",
            f"Listed words were heard {counted(put_in.total(), 'time')} where they were not said{which}."
            f" Without the list, {anyway.total():,}.",
        ]
        after = cases.judged(answers)
        if spec.mode.uses_nlu:
            rates = (percent(word_error_rate(each.values())) for each in (cases.before, after))
            details.append("Word error rate {} → {}.".format(*rates))
        count, trial = counted(len(words), "word"), cases.trial(cases.before, after)
        lesson = Lesson(f"{count} added to the vocabulary", words=tuple(words))
        judged_on = run.record.asr.label if run.record.asr else ""
        return Improvement(self.kind, f"Add {count} to the ASR vocabulary", trial, judged_on, details, lesson)

    def _words(self, positions: Collection[int]) -> list[str]:
        """The most often misheard first, as the truth spells them."""
        run, language = self.run, self.run.rules.language
        misheard = Counter(word for at in positions for said, _ in slips_in(run, at) for word in said.split())
        spellings, in_values = defaultdict[str, Counter[str]](Counter), set[str]()
        for case in (run.cases[at] for at in sorted(positions)):
            in_values.update(t.text for e in case.entities or () for t in tokenize(e.words, language))
            for token in tokenize(case.text, language):
                # A capital at the start of a sentence says nothing of the word.
                spellings[token.text][case.text[token.start : token.end] if token.start else token.text] += 1
        known = _common_words(language) | {phrase.casefold() for phrase in run.record.spec.phrases}
        return [
            spellings[word].most_common(1)[0][0]
            for word, count in sorted(misheard.items(), key=lambda each: (-each[1], each[0]))
            if word.isalpha()
            and word not in known
            and len(word) >= (_SHORTEST_IN_A_VALUE if word in in_values else _SHORTEST)
            and count >= _LEAST_MISHEARD * spellings[word].total() > 0
        ][:MOST_WORDS]

    async def _answers(
        self, spec: RunSpec, lists: list[tuple[list[str], Sequence[int]]]
    ) -> dict[int, Answers]:
        run, flags, answers = self.run, self.setting.flags, dict(enumerate(self.run.answers))
        async with AsyncExitStack() as stack:
            nlu: NluEngine | None = None
            if spec.mode.uses_nlu:
                alone = reopened(run.record, replace(spec, asr=None), flags, Listener(), run.as_run_cases)
                nlu = (await stack.enter_async_context(alone)).nlu
                assert nlu
                require_same("NLU", run.record.nlu, nlu, _RUN_AGAIN)
            for number, (words, tested) in enumerate(lists):
                self.setting.listener.progressed("Hearing the clips again", number / len(lists))
                if words:
                    answers |= await self._heard(replace(spec, phrases=(*spec.phrases, *words)), nlu, tested)
        return {at: answers[at] for at in self.cases.positions}

    async def _heard(self, spec: RunSpec, nlu: NluEngine | None, tested: Sequence[int]) -> dict[int, Answers]:
        run, answers, queue = self.run, dict[int, Answers](), iter(tested)

        async def work(runner: Runner) -> None:
            for at in queue:
                task, key = Task(at, run.cases[at]), str(at)
                if key not in heard.answers:
                    heard.add(key, await runner.ask(Stage.ASR, task, Answers()))
                answers[at] = Answers(heard.answers[key], run.answers[at].nlu)
                speech = heard_speech(answers[at], spec)
                if nlu and (speech.text if speech else task.case.text) != self.cases.nlu_text(at):
                    if key not in understood.answers:
                        understood.add(key, await runner.ask(Stage.NLU, task, answers[at]))
                    answers[at] = answers[at].plus(Stage.NLU, understood.answers[key])

        with Kept(run, Stage.ASR, spec.phrases) as heard, Kept(run, Stage.NLU, spec.phrases) as understood:
            async with reopened(
                run.record, replace(spec, nlu=None), self.setting.flags, Listener()
            ) as engines:
                runner = Runner(spec, nlu, engines.asr)
                await run_workers(lambda: work(runner), runner.concurrency)
        return answers


def _common_words(language: str) -> frozenset[str]:
    """Other languages rely on a word's length, and on how often it is heard rightly."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return _EVERYDAY.union(ENGLISH_STOP_WORDS) if language == "en" else frozenset()
