"""A scripted model on loopback, which speaks the format that the first part of a request's path names."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.base.providers.wires import WIRES, Rejected, Said


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests = [], []

    def script(self, replies):
        """Forget the requests so far, and answer with these replies. The last one repeats."""
        self.replies = [Said(each) if isinstance(each, str) else each for each in replies]
        self.requests = []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        replies, requests = self.server.replies, self.server.requests
        said = replies[min(len(requests), len(replies) - 1)]
        requests.append(request)
        if isinstance(said, Rejected):
            self._reject(said.error, request)
            return
        wire_name = "responses" if self.path.endswith("/responses") else self.path.split("/")[1]
        wire = WIRES[wire_name](said, None if said.as_content else said.tool or _offered_tool(request))
        if request.get("stream") or "stream" in self.path:
            self._send(wire.stream_type, b"".join(map(wire.frame, wire.events())))
        else:
            self._send("application/json", json.dumps(wire.whole()).encode())

    def _reject(self, error, request):
        body = json.dumps({"error": error})
        if request.get("stream"):
            self._send("text/event-stream", f"event: error\ndata: {body}\n\n".encode())
        else:
            self._send("application/json", body.encode(), status=400)

    def _send(self, content_type, body, status=200):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _offered_tool(request):
    match request.get("tools") or request.get("toolConfig", {}).get("tools"):
        case [{"function": tool} | {"toolSpec": tool} | {"functionDeclarations": [tool]} | tool]:
            return tool["name"]
    return None
