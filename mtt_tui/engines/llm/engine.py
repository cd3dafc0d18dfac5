"""A chat model as an NLU engine. Its prompt is part of the model, as training is of another."""

from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from mtt_tui.engines.base import Abilities, EngineInfo, Limits, in_thread
from mtt_tui.engines.llm.sent import LIMITS, OWN, SHARED, whole_request
from mtt_tui.engines.llm.settings import LLM_SETTINGS
from mtt_tui.engines.training import TrainableNlu
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.errors import AskAgain, EngineUnusable, InputError, UnusableAnswer
from mtt_tui.text.language import language_code

if TYPE_CHECKING:
    from mtt_tui.engines.llm.prompt import Prompt

_RECENT, _MOST_OFF_SCHEMA, _MOST_CUT_OFF = 10, 3, 5


class LlmNlu(TrainableNlu):
    SUMMARY = "A chat model behind OpenAI's API, prompted with your training data"
    SETTINGS = LLM_SETTINGS
    TARGET = "url"
    ABILITIES = Abilities(
        reads_training=True,
        is_prompted=True,
        after_teaching="Later runs keep a sample out of the prompt if it is also a test case.",
    )
    NO_TRAINING = (
        "A chat model gets its intents, entities and examples from training data, and there is none."
        " Name it with --train FILE; `mtt data split nlu` makes such a file from part of the truth."
    )
    limits = Limits(concurrency=4, timeout=120)
    names_its_model = False

    async def __aenter__(self) -> Self:
        self._language = language_code(self.context.language)
        self._prompt = await in_thread(self._prepare)
        from mtt_tui.engines.llm.server import ChatServer

        self._server = ChatServer(self.settings, self.spec.source)
        try:
            model = self.settings["model"] or await self._server.only_model()
        except BaseException:
            await self._server.close()
            raise
        self._opening = {"model": model, "messages": self._prompt.opening}
        self._endings = deque[str](maxlen=_RECENT)
        self._answered_with: dict[str, Json] | None = None
        examples = self._prompt.examples
        self.training_samples = [each.sample for each in (*examples.fixed, *reversed(examples.pool))]
        prompt = f"prompt {self._prompt.digest()}"
        self.info = EngineInfo(
            f"{self.spec.title} {model} at {self._server.address}, {prompt} with {self._prompt.summary()}",
            f"{model}, {prompt}",
            notes=tuple(self._prompt.notes()),
        )
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._server.close()

    def request_for(self, text: str) -> dict[str, Json]:
        return whole_request(self._opening | self._prompt.parameters.in_force, self._prompt.ending(text))

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        from mtt_tui.engines.llm.answer import CutOff, OffSchema, read_completion, without_logprobs
        from mtt_tui.engines.llm.server import RequestRefused

        parameters, own = self._prompt.parameters, self._prompt.ending(text)
        sent = parameters.in_force
        try:
            completion = await self._server.complete(whole_request(self._opening | sent, own))
            prediction = read_completion(completion, text, self._prompt.labels, self._language)
        except RequestRefused as error:
            # Parameters that have been answered are not what one odd case is refused for.
            is_untried = sent is not self._answered_with
            if sent is not parameters.in_force or (is_untried and parameters.adapt_to_refusal(error.reason)):
                raise AskAgain(error.reason) from None
            raise
        except (CutOff, OffSchema) as error:
            was_thinking = isinstance(error, CutOff) and error.was_thinking
            if was_thinking and (sent is not parameters.in_force or parameters.make_room_to_think()):
                raise AskAgain(str(error), error.usage) from None
            self._endings.append("cut off" if isinstance(error, CutOff) else "off schema")
            self._require_usable(error)
            raise
        raw = {"model": self.info.model, OWN: own, "answer": without_logprobs(completion)}
        raw[LIMITS] = {name: sent[name] for name in sent.keys() & {parameters.limit_name}}
        if self._answered_with is None:
            raw[SHARED] = self._opening | sent
        self._answered_with = sent
        self._endings.append("usable")
        return replace(prediction, raw=raw, warnings=prediction.warnings + parameters.warnings)

    def _prepare(self) -> "Prompt":
        """It imports NumPy and the rest itself, to keep that off the event loop too."""
        from mtt_tui.engines.llm.labels import read_labels
        from mtt_tui.engines.llm.prompt import Prompt

        if self.context.training is None:
            raise InputError(self.NO_TRAINING)
        self.context.progress("Writing the prompt", None)
        reject, with_entities = self.settings["reject_intent"], not self.settings["intents_only"]
        labels = read_labels(self.context.training, self._language, reject, with_entities=with_entities)
        return Prompt(labels, self.settings, self.spec, self.context.taught)

    def _require_usable(self, latest: UnusableAnswer) -> None:
        """Each further request would be paid for, and as useless."""
        usable, cut_off, off_schema = map(self._endings.count, ("usable", "cut off", "off schema"))
        parameters, of_recent = self._prompt.parameters, f"of the last {len(self._endings)} answers"
        if off_schema >= _MOST_OFF_SCHEMA and off_schema > usable:
            cause = (
                "The server ignores the schema. Use a server and a model that support json_schema."
                if "json_schema" in str(parameters.in_force.get("response_format"))
                else "No schema is sent. Send `response_format`, or describe the JSON better in the prompt."
            )
            raise EngineUnusable(f"{off_schema} {of_recent} are malformed. {cause} {latest}", latest.usage)
        if cut_off >= _MOST_CUT_OFF:
            raise EngineUnusable(
                f"{cut_off} {of_recent} were cut off. Raise {parameters.limit_name} in `body`, which a"
                f" model's thinking counts against, or the server's context, and resume the run. {latest}",
                latest.usage,
            )
