"""A stand-in for an OpenAI-compatible server, on loopback."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG_UP = object()
SILENCE = object()


@dataclass
class Raw:
    body: str
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return Raw(json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        reply = self.server.answer(request["messages"][-1]["content"])
        if reply is SILENCE:
            self.server.closing.wait()
        elif reply is not HANG_UP:
            reply = reply if isinstance(reply, Raw) else completion(reply)
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in {"Content-Type": "application/json", "Retry-After-Ms": "1", **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def chat_server(answer):
    """`answer(prompt)` gives a text, a `Raw`, HANG_UP or SILENCE. The server has `url`, `requests` and `headers`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.answer, server.requests, server.headers, server.closing = answer, [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
