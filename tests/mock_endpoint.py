"""A stand-in for a language model's endpoint, on 127.0.0.1."""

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
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.labels, self.faults, self.sheets, self.keys = {}, [], [], []
        self.count = None

    def right_reply(self, sheet):
        shown = re.findall(r"^(\d+) \S+ <[^>]*> (?:\[[^\]]*\] )*(.*)", sheet, re.M)
        texts = {int(number): text for number, text in shown}
        numbers = {text.split()[0]: number for number, text in texts.items()}
        lines = (f"{n} {self.labels.get(texts[n], '-').format(**numbers)}" for n in asked(sheet))
        return "\n".join(lines)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.sheets.append(sheet := request["messages"][-1]["content"])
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
        text, reason = (fault or (lambda text: (text, "stop")))(self.server.right_reply(sheet))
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
