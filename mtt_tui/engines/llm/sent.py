"""A request as a run keeps it. What all requests share is kept with one answer only, which saves room."""

import json
from collections.abc import Sequence
from itertools import cycle

from mtt_tui.model.annotations import Json

SHARED, OWN, LIMITS = "shared_request", "own_messages", "limits"
"""The keys of a raw answer. The limit of tokens is the one parameter that can change after an answer."""


def turns(contents: Sequence[str]) -> list[dict[str, str]]:
    roles = cycle(("user", "assistant"))
    return [{"role": role, "content": content} for content, role in zip(contents, roles, strict=False)]


def whole_request(shared: Json, own: Sequence[str]) -> dict[str, Json]:
    return {**shared, "messages": [*shared["messages"], *turns(own)]}


def readable_request(request: Json) -> str:
    messages = (f"[{message['role']}]\n{message['content']}" for message in request["messages"])
    others = (
        f"{name}: {json.dumps(value, ensure_ascii=False)}"
        for name, value in request.items()
        if name != "messages"
    )
    return "\n\n".join((*messages, "\n".join(("[parameters]", *others))))
