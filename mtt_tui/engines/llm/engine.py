"""A chat model as an NLU engine. Its prompt is part of the model, as training is of another."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from mtt_tui.engines.base import EngineInfo, Limits, NluEngine, in_thread
from mtt_tui.engines.llm.sent import OWN, SHARED, whole_request
from mtt_tui.engines.llm.settings import LLM_SETTINGS
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import EngineUnusable, InputError
from mtt_tui.text.language import language_code

if TYPE_CHECKING:
    from mtt_tui.engines.llm.prompt import Prompt

NO_TRAINING = (
    "A chat model gets its intents, entities and examples from training data, and there is none."
    " Name it with --train FILE; `mtt data split nlu` makes such a file from part of the truth."
)
_MOST_OFF_SCHEMA, _MOST_CUT_OFF = 3, 5


class LlmNlu(NluEngine):
    SUMMARY = "A chat model behind OpenAI's API, prompted with your training data"
    SETTINGS = LLM_SETTINGS
    TARGET = "url"
    limits = Limits(concurrency=4, timeout=120)

    taught: Collection[str] = ()
    """The texts of samples that fixed examples must include. Set it before entering."""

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
        self._shared = {"model": model, "messages": self._prompt.opening, **self._prompt.parameters}
        self._endings = Counter[str]()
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
        return whole_request(self._shared, self._prompt.ending(text))

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        from mtt_tui.engines.llm.answer import CutOff, OffSchema, read_completion, without_logprobs

        own = self._prompt.ending(text)
        completion = await self._server.complete(whole_request(self._shared, own))
        try:
            prediction = read_completion(completion, text, self._prompt.labels, self._language)
        except (CutOff, OffSchema) as error:
            self._endings["cut off" if isinstance(error, CutOff) else "off schema"] += 1
            self._require_usable(str(error))
            raise
        raw = {"model": self.info.model, OWN: own, "answer": without_logprobs(completion)}
        self._endings["usable"] += 1
        return replace(prediction, raw=raw | {SHARED: self._shared} if self._endings["usable"] == 1 else raw)

    def _prepare(self) -> "Prompt":
        """It imports NumPy and the rest itself, to keep that off the event loop too."""
        from mtt_tui.engines.llm.labels import read_labels
        from mtt_tui.engines.llm.prompt import Prompt

        if self.context.training is None:
            raise InputError(NO_TRAINING)
        self.context.progress("Writing the prompt", None)
        reject, with_entities = self.settings["reject_intent"], not self.settings["intents_only"]
        labels = read_labels(self.context.training, self._language, reject, with_entities=with_entities)
        return Prompt(labels, self.settings, self.spec, self.taught)

    def _require_usable(self, latest: str) -> None:
        """Each further request would be paid for, and as useless."""
        usable, cut_off, off_schema = (self._endings[name] for name in ("usable", "cut off", "off schema"))
        if off_schema >= _MOST_OFF_SCHEMA and off_schema > usable:
            cause = (
                "The server ignores the schema. Use a server and a model that support json_schema."
                if "json_schema" in str(self._prompt.parameters.get("response_format"))
                else "No schema is sent. Send `response_format`, or describe the JSON better in the prompt."
            )
            raise EngineUnusable(
                f"{off_schema} of {self._endings.total()} answers are malformed. {cause} {latest}"
            )
        if cut_off >= _MOST_CUT_OFF and not usable:
            raise EngineUnusable(
                f"The first {cut_off} answers were cut off. Raise max_tokens in `body`, which a model's"
                f" thinking counts against, or the server's context. {latest}"
            )
