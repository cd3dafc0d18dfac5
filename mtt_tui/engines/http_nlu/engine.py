"""An NLU engine that is described by its settings: a request template, and where the answer's parts are."""

from typing import Self

from mtt_tui.engines.base import REMOTE_LIMITS, EngineInfo, NluEngine
from mtt_tui.engines.http_client import HttpClient, refuse_secrets, shown_url
from mtt_tui.engines.http_nlu.answer import ANSWER_SETTINGS, AnswerReader
from mtt_tui.engines.http_nlu.request import REQUEST_SETTINGS, RequestTemplate
from mtt_tui.engines.settings import Setting
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.cases import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import redact


class HttpNlu(NluEngine):
    SUMMARY = "Any service that answers HTTP requests with JSON"
    SETTINGS = (
        *REQUEST_SETTINGS,
        *ANSWER_SETTINGS,
        Setting("model", "a name for the model, which results show; change it when the model changes"),
    )
    TARGET = "url"
    limits = REMOTE_LIMITS
    names_its_model = False

    async def __aenter__(self) -> Self:
        try:
            self._template = RequestTemplate(self.settings, self.context.language)
            self._reader = AnswerReader(self.settings)
        except InputError as error:
            message = f'The engine "{self.spec.title}": {redact(error.problem.message)}'
            raise InputError(message, self.spec.source) from None
        self.info = self._describe()
        self._client = HttpClient(self.settings["ca_file"], self.settings["proxy"])
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()

    async def interpret(self, text: str, heard: Transcript | None = None) -> Prediction:
        template = self._template
        reply = await self._client.request(
            template.method, template.url(text), headers=template.headers, content=template.body(text)
        )
        prediction = self._reader.read(text, reply.checked().json())
        refuse_secrets(_own_words(prediction))
        return prediction

    def _describe(self) -> EngineInfo:
        model = redact(self.settings["model"] or "") or None
        name = " ".join(filter(None, (self.spec.title, model)))
        notes = ('The engine is set up to read no entities (entities = "").',)
        return EngineInfo(
            f"{name} at {shown_url(self._template.address)}",
            model,
            notes=notes if self.settings["entities"] == "" else (),
        )


def _own_words(prediction: Prediction) -> list[Json]:
    """What the service said, apart from quoting the utterance."""
    parts: list[Json] = [prediction.intent, *(reading.intent for reading in prediction.ranking)]
    for entity in prediction.entities:
        parts += entity.label, entity.literal, entity.value
    return [part for part in parts if not (isinstance(part, str) and part in prediction.text)]
