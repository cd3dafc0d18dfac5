"""A stand-in for a chat server, and a small test set for it."""

import json
from pathlib import Path

import tomlkit

TRAINING = """nlu:
- intent: book
  examples: |
    - fly me to [Rome](city)
    - a seat from [Lima]{"entity": "city", "role": "origin"} please
    - get me to [nyc]{"entity": "city", "value": "New York"}
    - reserve a ticket
- intent: greet
  examples: |
    - hello there
    - good morning
"""


def completion(content, finish_reason="stop", tokens=None, **message):
    """`tokens` are pairs of a piece of the content and its log probability."""
    content = json.dumps(content) if isinstance(content, dict) else content
    logprobs = tokens and {"content": [{"token": piece, "logprob": logprob} for piece, logprob in tokens]}
    choice = {
        "finish_reason": finish_reason,
        "message": {"content": content, **message},
        "logprobs": logprobs,
    }
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def answer(intent="greet", **entities):
    return completion({"intent": intent, "entities": [{"name": n, "text": t} for n, t in entities.items()]})


def contents(request):
    return [message["content"] for message in request["messages"]]


def examples(request):
    """Each example's text, with its answer."""
    shown = contents(request)[1:-1]
    return dict(zip(shown[::2], map(json.loads, shown[1::2]), strict=True))


def copycat(request):
    """A model that takes the last example's intent, and knows only the entities that its examples mark."""
    shown, text = list(examples(request).values()), contents(request)[-1]
    known = {e["name"]: e["text"] for each in shown for e in each["entities"] if e["text"] in text}
    return answer(shown[-1]["intent"] if shown else "NO_INTENT", **known)


def set_up(**settings):
    engine = {"retry_sleep": 0.001, "concurrency": 1, **settings}
    Path("mtt.toml").write_text(tomlkit.dumps({"nlu": {"llm": engine}}))


class Chat:
    """`reply` is a completion, a status with its body, or a function from the request to either."""

    def __init__(self, serve, mtt):
        self.reply, self.models = answer(), ["tiny"]
        self.server, self._mtt = serve(self._respond), mtt
        self.engine = f"llm={self.server.url}"

    def _respond(self, exchange):
        if exchange.path.endswith("/models"):
            return exchange.send({"data": [{"id": name} for name in self.models]})
        reply = self.reply(json.loads(exchange.body)) if callable(self.reply) else self.reply
        status, body = reply if isinstance(reply, tuple) else (200, reply)
        return exchange.send(body, status)

    def asked(self):
        """The requests for completions since this was last called."""
        requests = [json.loads(body) for _, _, body in self.server.requests if body]
        self.server.requests.clear()
        return requests

    def run(self, *flags, truth="truth.tsv", train="train.yml", **settings):
        set_up(**settings)
        data = ("--train", train) if train else ()
        return self._mtt("run", truth, "--nlu-engine", self.engine, *data, "--json", *flags)
