"""A bot behind Rasa's REST channel and tracker, quick enough to hold hundreds of conversations at once."""

import asyncio
import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress


def says(text, name=None, **data):
    return [did(name or "action_talk"), {"event": "bot", "text": text, "data": data}]


def did(action):
    return {"event": "action", "name": action}


def slot(name, value):
    return {"event": "slot", "name": name, "value": value}


class ChatBot:
    """`script` maps a message to its events, or to an HTTP status. Any other is echoed with all before it."""

    def __init__(self):
        self.script, self.intents, self.has_api, self.seconds = {}, {}, True, 0
        self.events, self.messages, self.cookies = defaultdict(list), defaultdict(list), []
        self.under_way = self.most_at_once = 0
        self.asked_at = []

    async def _answer(self, path, body):
        self.asked_at.append(time.monotonic())
        match path.partition("?")[0].strip("/").split("/"):
            case ["webhooks", "rest", "webhook"]:
                return await self._talk(body["sender"], body["message"])
            case ["conversations", sender, "tracker", *more] if self.has_api:
                self.events[sender] += body if more else []
                return {"events": self.events[sender]}
        return 404

    async def _talk(self, sender, text):
        self.messages[sender].append(text)
        self.under_way += 1
        self.most_at_once = max(self.most_at_once, self.under_way)
        await asyncio.sleep(self.seconds)
        self.under_way -= 1
        events = self.script.get(text, says(" ".join(self.messages[sender])))
        if isinstance(events := events() if callable(events) else events, int):
            return events
        ranking = [
            {"name": name, "confidence": sure} for name, sure in self.intents.get(text, [("chat", 0.9)])
        ]
        parse = {"text": text, "intent": ranking[0], "entities": [], "intent_ranking": ranking}
        self.events[sender] += [
            {"event": "user", "text": text, "parse_data": parse},
            *events,
            did("action_listen"),
        ]
        return [{"text": each["text"], **each["data"]} for each in events if each["event"] == "bot"]

    async def connection(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                request, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = dict(line.lower().split(": ", 1) for line in lines)
                self.cookies += filter(None, [headers.get("cookie")])
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                answer = await self._answer(request.split()[1], body and json.loads(body))
                status, content = (answer, "{}") if isinstance(answer, int) else (200, json.dumps(answer))
                head = f"HTTP/1.1 {status} -\r\nSet-Cookie: session=1\r\nContent-Length: {len(content)}"
                writer.write(f"{head}\r\n\r\n{content}".encode())
        writer.close()


@contextmanager
def chat_bot():
    bot, started = ChatBot(), threading.Event()

    async def serve():
        async with await asyncio.start_server(bot.connection, "127.0.0.1", backlog=512) as server:
            ended, loop = asyncio.Event(), asyncio.get_running_loop()
            bot.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            bot.stop = lambda: loop.call_soon_threadsafe(ended.set)
            started.set()
            await ended.wait()

    threading.Thread(target=asyncio.run, args=[serve()], daemon=True).start()
    started.wait()
    try:
        yield bot
    finally:
        bot.stop()


def echo_cases(count):
    """Three turns each, whose replies show all that the sender has said."""
    case = (
        "- test_case: case {0}\n  steps:\n  - user: a{0}\n  - bot: a{0}\n  - user: b\n  - bot: a{0} b\n"
        "  - user: c\n  - bot: a{0} b c\n"
    )
    return "test_cases:\n" + "".join(map(case.format, range(count)))
