"""Stands between a client and the test Elasticsearch, to record requests and to fail chosen parts of bulk writes."""

import json
import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

ERROR = {"type": "es_rejected_execution_exception", "reason": "rejected by the proxy"}


class Proxy:
    def __init__(self, server_url):
        self.authorizations = []
        self.bulks = []
        """The ids in each bulk request."""
        self.rejections = {}
        """For an id, the statuses to give it in turn before it is let through."""
        self.busy_for = 0
        """How many bulk requests to refuse whole."""
        self._server = urlsplit(server_url).netloc
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                proxy.authorizations.append(self.headers["Authorization"])
                given = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, body = (proxy._bulk if "/_bulk" in self.path else proxy._forward)(self, given)
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("X-Elastic-Product", "Elasticsearch")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            do_POST = do_PUT = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def _forward(self, request, given):
        headers = {name: request.headers[name] for name in ("Accept", "Content-Type") if name in request.headers}
        with closing(HTTPConnection(self._server)) as connection:
            connection.request(request.command, request.path, given or None, headers)
            reply = connection.getresponse()
            return reply.status, json.load(reply)

    def _bulk(self, request, given):
        if self.busy_for:
            self.busy_for -= 1
            return 429, {"error": ERROR}
        lines = given.splitlines(keepends=True)
        actions = {
            json.loads(head)["index"]["_id"]: head + source
            for head, source in zip(lines[::2], lines[1::2], strict=True)
        }
        self.bulks.append(list(actions))
        items = []
        for id, action in actions.items():
            if self.rejections.get(id):
                items.append({"index": {"_id": id, "status": self.rejections[id].pop(0), "error": ERROR}})
            else:
                items += self._forward(request, action)[1]["items"]
        return 200, {"items": items}
