"""Stand-ins on loopback for a web site and for a git host."""

import hashlib
import mimetypes
import os
import subprocess
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Hit:
    path: str
    headers: dict
    status: int
    sent: bytes
    time: float


class Server:
    def __init__(self, tls=None):
        self.hits = []
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = server.answer(self)
                server.hits.append(Hit(self.path, dict(self.headers), status, body, time.monotonic()))
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.handle_error = lambda *_: None
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class Site(Server):
    """A route is a page's text, a file's bytes, (status, headers, body), or a list of those to give in turn."""

    def __init__(self, routes, tls=None):
        self.routes = routes
        super().__init__(tls)

    def answer(self, request):
        route = self.routes.get(request.path, (404, {}, b""))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        if isinstance(route, tuple):
            return route
        body = route.encode() if isinstance(route, str) else route
        kind = mimetypes.guess_type(request.path)[0] or ("text/html" if isinstance(route, str) else "image/png")
        headers = {"Content-Type": f"{kind}; charset=utf-8", "ETag": f'"{hashlib.sha256(body).hexdigest()[:8]}"'}
        return (304, {}, b"") if request.headers["If-None-Match"] == headers["ETag"] else (200, headers, body)

    def asked_for(self):
        return {hit.path for hit in self.hits}


class GitHost(Server):
    """Serves the repositories under `root` through the real `git http-backend`."""

    def __init__(self, root):
        self.root = root
        super().__init__()

    def commit(self, name, files, branch="main"):
        """A content of None deletes its path."""
        folder = self.root / name
        if not (folder / ".git").exists():
            git(self.root, "init", "--quiet", "--template=", f"--initial-branch={branch}", name)
            git(folder, "config", "uploadpack.allowFilter", "true")
            git(folder, "config", "uploadpack.allowAnySHA1InWant", "true")
        git(folder, "checkout", "--quiet", "-B", branch)
        for path, content in files.items():
            if content is None:
                (folder / path).unlink()
            else:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
        git(folder, "add", "--all")
        git(folder, "-c", "maintenance.auto=false", "commit", "--quiet", "--message=Add pictures")
        return git(folder, "rev-parse", "HEAD")

    def answer(self, request):
        path = unquote(request.path.partition("?")[0]).replace(".git/", "/")
        return self.backend(request, path, request.rfile.read(int(request.headers.get("Content-Length", 0))))

    def backend(self, request, path, given):
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": request.path.partition("?")[2],
            "REQUEST_METHOD": request.command,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=given, env=environment, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), headers, body

    def bytes_sent(self):
        return sum(len(hit.sent) for hit in self.hits)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", "-C", folder, *identity, *arguments], text=True).strip()
