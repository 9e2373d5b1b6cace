"""A chat model that follows a script, in process or behind a server on loopback."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from qg_plugin.backends.base import Model
from qg_plugin.backends.chat import ChatBackend
from qg_plugin.chat.engine import Engine


class Scripted(Engine):
    """Asks for the key term, or else a sentence's last word. It marks by the passage's words."""

    def __init__(self):
        self.tasks = []

    def reply(self, messages, max_tokens, sampling=None):
        passage, task = self._parts(messages)
        term, idea = (re.findall(f"{name}: (.*)", task) for name in ("Key term", "Idea"))
        given = re.findall(r'The answer must be "(.*)"', task)
        answer = (given or term or re.findall(r"(\w+)\W*$", idea[0]))[0]
        [sentence, *_] = idea or re.findall(rf"[^.\]]*{re.escape(answer)}[^.]*\.", passage)
        rest = sentence.replace(answer, "what").strip(" .")
        return (
            f"Question: Why {rest}?\nAnswer: {answer}\nWrong: Red | Green | Blue | Pink\n"
            f"Term: {answer}\nSentence: {sentence}\nDefinition: {rest}\n"
            f"True: {sentence}\nFalse: {sentence.replace(answer, 'Red')}"
        )

    def log_odds(self, messages):
        passage, task = self._parts(messages)
        claim = task.splitlines()[-1].removeprefix("Answer: ").lower().replace("what", "")
        words = set(re.findall(r"\w+", claim))
        return 8.0 if words <= set(re.findall(r"\w+", passage.lower())) else -8.0

    def _parts(self, messages):
        passage, task = messages[-1]["content"].split("</passage>\n")
        self.tasks.append(task)
        return passage, task


def chat_backend(engine):
    backend = ChatBackend(Model("tutor"))
    backend.engine = engine
    return backend


def completion(request):
    """Return the script's response, as an OpenAI-compatible server would send it."""
    messages, logprobs = request["messages"], None
    if "Reply Yes or No" not in messages[-1]["content"]:
        text = Scripted().reply(messages, 0)
    else:
        text, other = ("Yes", "No") if Scripted().log_odds(messages) > 0 else ("No", "Yes")
        alternatives = [{"token": text, "logprob": 0}, {"token": other, "logprob": -8}]
        logprobs = {"content": [{"top_logprobs": alternatives}]} if "logprobs" in request else None
    choice = {"message": {"content": text}, "logprobs": logprobs, "finish_reason": "stop"}
    return {"choices": [choice]}


@contextmanager
def endpoint(respond=lambda request, number: None):
    """Yield a server's URL and its requests. `respond` may give a status and a body of its own."""
    seen, lock = [], threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                number = len(seen) + 1
                seen.append(
                    ({name.title(): value for name, value in self.headers.items()}, request)
                )
            status, body = respond(request, number) or (200, completion(request))
            data = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(status or 200)
            self.send_header("Content-Length", str(len(data) + 9 * (not status)))  # 0 cuts it off.
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # A client that has timed out is gone.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", seen
        server.shutdown()
