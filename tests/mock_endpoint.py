"""A stand-in for a language model's endpoint, and for a webhook, on 127.0.0.1."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def asked(sheet):
    """Return the numbers that a sheet's last line asks for."""
    runs = re.findall(r"(\d+)(?: to (\d+))?", sheet.rpartition("\n")[2])
    return [n for low, high in runs for n in range(int(low), int(high or low) + 1)]


class Mock(ThreadingHTTPServer):
    """An OpenAI-compatible endpoint that replays labels.

    Attributes:
        labels: A label for each text, in which `{word}` stands for the number of the message that
            starts with that word. Any other message opens a conversation.
        faults: What happens to the next requests: a status, a body, a status with a JSON value,
            "stall", or a function of the right reply that returns a reply and its `finish_reason`.
        count: A function of a request's messages that gives `prompt_tokens`.
        posts: The path and the body of each request that was for a webhook.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.labels, self.faults, self.sheets, self.keys = {}, [], [], []
        self.count, self.posts = None, []

    def reply(self, guide, sheet):
        if guide.startswith("You write"):
            words = re.match(r"1 <[^>]*> (\w*)", sheet)[1]
            return f"Title: About {words} [1]\nIt is about {words}. [1]"
        if not guide.startswith("You find"):
            return self.label_lines(sheet)
        requests = {}
        for number, *fields in map(str.split, self.label_lines(sheet).splitlines()):
            if "Q" in fields:
                requests[number] = []
            for field in (each for each in fields if each[0] in "AS"):
                requests.setdefault(field[1:], []).append(field[0] + number)
        return "".join(f"{n} {' '.join(own) or 'open'}\n" for n, own in requests.items()) + "END"

    def label_lines(self, sheet):
        shown = re.findall(r"^(\d+) \S+ <[^>]*> (?:\[[^\]]*\] )*(.*)", sheet, re.M)
        texts = {int(number): text for number, text in shown}
        numbers = {text.split()[0]: number for number, text in texts.items()}
        lines = (f"{n} {self.labels.get(texts[n], '-').format(**numbers)}" for n in asked(sheet))
        return "\n".join(lines)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "messages" in request:
            self.server.sheets.append(sheet := request["messages"][-1]["content"])
        else:
            self.server.posts.append((self.path, request))
        self.server.keys.append(key := self.headers["Authorization"])
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            return self.answer(fault, json.dumps({"error": {"message": f"no to {key}"}}).encode())
        if isinstance(fault, bytes):
            return self.answer(200, fault)
        if isinstance(fault, tuple):
            return self.answer(fault[0], json.dumps(fault[1]).encode(), hurry=False)
        if fault == "stall":
            return self.stall()
        if "messages" not in request:
            return self.answer(200, b"ok")
        right = self.server.reply(request["messages"][0]["content"], sheet)
        text, reason = fault(right) if fault else (right, "stop")
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": reason}
        usage = self.server.count and {"prompt_tokens": self.server.count(request["messages"])}
        return self.answer(200, json.dumps({"choices": [choice], "usage": usage}).encode())

    def stall(self):
        self.send_response(200)
        self.end_headers()
        while not threading.Event().wait(0.01):
            self.wfile.write(b" ")

    def answer(self, status, body, *, hurry=True):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if hurry:
            self.send_header("Retry-After-Ms", "1")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True  # A test has killed the client.


@contextmanager
def mock_endpoint():
    with Mock() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
