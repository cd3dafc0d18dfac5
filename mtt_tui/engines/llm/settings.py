"""What a user can say about the prompt and the request."""

from mtt_tui.engines.openai_api import SERVER_SETTINGS
from mtt_tui.engines.settings import Setting, settings_from_options

USUAL_NEAREST = 8
OPTIONAL_PARAMETERS = ("temperature", "max_tokens", "logprobs", "response_format")

LLM_SETTINGS = (
    *SERVER_SETTINGS,
    Setting("model", "the model to ask for; default: the server's only one"),
    Setting("nearest_examples", f"samples most like the utterance to show; default: {USUAL_NEAREST}", int),
    Setting("fixed_examples", "samples of each intent to show every time, in place of the nearest", int),
    Setting("descriptions", 'what intents and entities mean: {"NAME": "meaning"}', dict),
    Setting("prompt_file", "your own instructions; they may hold {{intents}} and {{entities}}"),
    Setting("prompt", "the same, written out", advanced=True),
    Setting("omit", f"parameters to leave out: {', '.join(OPTIONAL_PARAMETERS)}", object),
    Setting("body", 'fields to add to the request, or to change: {"max_tokens": 1000}', dict),
    *settings_from_options("nlu.llm"),
)
