"""A stand-in on loopback for GitHub: its REST API under /api/v3, git, wikis and LFS, with their ways of failing."""

import base64
import hashlib
import json
import math
import re
import shlex
import shutil
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlencode

from tests.servers import GitHost, Hit, git

API = "/api/v3"
GIT_PATH = re.compile(r"/([^/]+/[^/]+?)(\.wiki)?(?:\.git)?/(info/refs|git-upload-pack|info/lfs/objects/batch)")
LFS_TYPE = "application/vnd.git-lfs+json"
EMPTY = ".empty"
SEARCH_CAP = 1000
FIRST_CREATED = datetime(2020, 1, 1, tzinfo=UTC).timestamp()
SLIM = ("id", "name", "full_name", "owner", "private", "fork", "description", "url", "html_url")
BLOCK_STATUS = {"dmca": 451, "tos": 403, "unavailable": 403}


@dataclass
class SizedHit(Hit):
    """Keeps no body: `sent` is just the signature b"PACK", if git objects travelled."""

    size: int


@dataclass
class Repository:
    name: str
    id: int
    created_at: str | datetime
    pushed_at: str | datetime | None = None
    description: str | None = None
    default_branch: str = "main"
    size: int = 100
    stargazers_count: int = 0
    language: str | None = None
    topics: list = field(default_factory=list)
    license: str | None = None
    fork: bool = False
    private: bool = False
    archived: bool = False
    has_wiki: bool = True
    blocked: str | None = None

    @property
    def owner(self):
        return self.name.partition("/")[0]

    @property
    def created(self):
        return seconds(self.created_at)

    @property
    def pushed(self):
        return seconds(self.pushed_at or self.created_at)


class Listener(ThreadingHTTPServer):
    request_queue_size = 1024


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        github = self.server.github
        self.arrived, self.body = time.time(), self._read_body()
        path, _, query = self.path.partition("?")
        self.route, self.query = unquote(path), dict(parse_qsl(query))
        time.sleep(github.latency)
        status, headers, body = github.answer(self)
        signature = b"PACK" if path.endswith("/git-upload-pack") and b"PACK" in body else b""
        github.hits.append(SizedHit(self.path, dict(self.headers), status, signature, time.monotonic(), len(body)))
        self.send_response(status)
        for name, value in {"content-length": len(body), **lowered(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # tests kill clients; any other error is the stand-in's and should be seen
            self.close_connection = True

    def log_message(self, *_):
        pass

    def _read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0] or b"0", 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)


class GitHub(GitHost):
    """`next_api_answers` and `next_git_answers` hold (status, headers, body), the body as bytes, text or JSON data."""

    def __init__(self, root, latency=0):
        self.root, self.latency = root, latency
        self.token = "ghp_secret"
        self.organisations = set()
        self.files = {}
        self.quota, self.window = {"core": 5000, "search": 5000}, 3600
        self.incomplete, self.ranges_exclude_ends = 0, False
        self.next_api_answers, self.next_git_answers = [], []
        self.hits, self.violations = [], []
        self._repositories, self._former_names, self._lfs = {}, {}, {}
        self._last_id = self._registered = 0
        self._opened, self._used, self._waits = defaultdict(float), defaultdict(int), []
        self._capabilities = None
        self._lock = threading.RLock()
        root.mkdir(parents=True, exist_ok=True)
        git(root, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", EMPTY)
        git(root / EMPTY, "config", "uploadpack.allowFilter", "true")
        git(root / EMPTY, "config", "uploadpack.allowAnySHA1InWant", "true")
        self._http = Listener(("127.0.0.1", 0), Handler)
        self._http.github = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, name, **about):
        """Takes the fields of `Repository`, and returns it. By default, each is created an hour after the last."""
        with self._lock:
            if known := self._repositories.get(name.lower()):
                about = vars(known) | about
            else:
                created_at = stamp(FIRST_CREATED + 3600 * self._registered)
                about = {"name": name, "id": self._last_id + 1, "created_at": created_at} | about
                self._registered += 1
            repository = self._repositories[name.lower()] = Repository(**about)
            self._last_id = max(self._last_id, repository.id)
            return repository

    def commit(self, name, files, branch="main"):
        commit = super().commit(name, files, branch)
        if name.endswith(".wiki"):
            self.add(name.removesuffix(".wiki"))
        else:
            self.add(name, default_branch=branch, pushed_at=stamp(time.time()))
        return commit

    def rename(self, old, new):
        with self._lock:
            repository = self._repositories.pop(old.lower())
            (self.root / new).parent.mkdir(exist_ok=True)
            for suffix in ("", ".wiki"):
                if (folder := self.root / (repository.name + suffix)).exists():
                    folder.rename(self.root / (new + suffix))
            repository.name = new
            self._repositories[new.lower()] = repository
            self._former_names[old.lower()] = repository.id

    def block(self, name, reason):
        self.add(name, blocked=reason)

    def delete(self, name):
        with self._lock:
            repository = self._repositories.pop(name.lower())
            for suffix in ("", ".wiki"):
                shutil.rmtree(self.root / (repository.name + suffix), ignore_errors=True)

    def lfs_pointer(self, data):
        oid = hashlib.sha256(data).hexdigest()
        self._lfs[oid] = data
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(data)}\n".encode()

    def bytes_sent(self):
        return sum(hit.size for hit in self.hits)

    def answer(self, request):
        if not request.headers["User-Agent"]:
            return reply(403, "Request forbidden by administrative rules. Please send a User-Agent header.")
        if request.route.startswith(f"{API}/"):
            with self._lock:
                return self._api(request)
        if match := GIT_PATH.fullmatch(request.route):
            return self._git(request, *match.groups(""))
        if request.route.startswith("/lfs/"):
            return self._lfs_download(request)
        if request.route in self.files:
            return 200, {"content-type": "application/octet-stream"}, self.files[request.route]
        return reply(404, "Not Found")

    def _named(self, name):
        """Also finds a repository by a former name, and one that a test made with plain git."""
        with self._lock:
            if name.lower() in self._repositories:
                return self._repositories[name.lower()]
            if not name.endswith(".wiki") and (self.root / name / ".git").exists():
                return self.add(name)
            return self._numbered(self._former_names.get(name.lower()))

    def _numbered(self, number):
        return next((each for each in self._repositories.values() if each.id == number), None)

    def _visible(self, authorised):
        found = (each for each in self._repositories.values() if authorised or not each.private)
        return sorted(found, key=lambda each: each.id)

    def _git(self, request, name, wiki, service):
        with self._lock:
            if self.next_git_answers:
                status, headers, body = self.next_git_answers.pop(0)
                return reply(status, body, headers)
            repository = self._named(name)
        given = request.headers["Authorization"]
        challenge = reply(401, "Invalid username or token.", {"www-authenticate": 'Basic realm="GitHub"'})
        if given and given != "Basic " + base64.b64encode(f"x-access-token:{self.token}".encode()).decode():
            return challenge
        if not repository or (repository.private and not given) or (wiki and not self._has_wiki(repository)):
            return reply(404, "Repository not found.") if given else challenge
        if repository.blocked:
            why = "Repository unavailable due to DMCA takedown" if repository.blocked == "dmca" else "Access disabled"
            return reply(403, f"{why}. Repository access blocked ({repository.blocked}).\n")
        if service.startswith("info/lfs"):
            return self._lfs_batch(request)
        if repository.name.lower() != name.lower():
            moved = f"{self.url}/{quote(repository.name)}{wiki}.git/{service}?{urlencode(request.query)}"
            return reply(301, "", {"location": moved.removesuffix("?")})
        if service == "info/refs" and request.headers["Git-Protocol"] == "version=2":
            # In this protocol the first answer names no refs, so one serves for all and saves two processes each time.
            self._capabilities = self._capabilities or self.backend(request, f"/{EMPTY}/{service}", b"")
            return self._capabilities
        folder = repository.name + wiki if (self.root / (repository.name + wiki)).exists() else EMPTY
        return self.backend(request, f"/{folder}/{service}", request.body)

    def _has_wiki(self, repository):
        return repository.has_wiki and (self.root / f"{repository.name}.wiki").exists()

    def _lfs_batch(self, request):
        if not all(request.headers.get(name, "").startswith(LFS_TYPE) for name in ("Accept", "Content-Type")):
            return failure(406, "Not Acceptable")
        asked = json.loads(request.body)
        if asked.get("operation") != "download":
            return failure(422, "Validation Failed")
        if len(asked["objects"]) > 100:
            return failure(413, "More than 100 objects specified.")
        objects = [each | self._lfs_offer(each["oid"], each["size"]) for each in asked["objects"]]
        return reply(200, {"transfer": "basic", "objects": objects}, {"content-type": LFS_TYPE})

    def _lfs_offer(self, oid, size):
        if oid not in self._lfs:
            return {"error": {"code": 404, "message": "Object does not exist on the server"}}
        if size != len(self._lfs[oid]):
            return {"error": {"code": 422, "message": "Object size does not match"}}
        header = {"Authorization": f"RemoteAuth {oid}"}
        return {"actions": {"download": {"href": f"{self.url}/lfs/{oid}", "header": header, "expires_in": 3600}}}

    def _lfs_download(self, request):
        oid = request.route.removeprefix("/lfs/")
        if oid not in self._lfs or request.headers["Authorization"] != f"RemoteAuth {oid}":
            return reply(403, "Forbidden")
        return 200, {"content-type": "application/octet-stream"}, self._lfs[oid]

    def _api(self, request):
        resource, now = "search" if request.route.startswith(f"{API}/search/") else "core", time.time()
        if any(start <= request.arrived < end and which in (None, resource) for which, start, end in self._waits):
            self.violations.append(request.path)
        if now >= self._reset(resource):
            self._opened[resource], self._used[resource] = now, 0
        if self.next_api_answers:
            status, headers, body = self.next_api_answers.pop(0)
            status, headers, body = reply(status, body, headers)
        else:
            status, headers, body = self._metered(request, resource)
        headers = self._limits(resource) | headers
        if "retry-after" in headers:
            self._waits.append((None, now, now + float(headers["retry-after"])))
        elif self._ran_out(status, headers, body):
            self._waits.append((resource, now, float(headers["x-ratelimit-reset"])))
        return status, headers, body

    @staticmethod
    def _ran_out(status, headers, body):
        return status in (403, 429) and int(headers["x-ratelimit-remaining"]) == 0 and b"access blocked" not in body

    def _reset(self, resource):
        return math.ceil(self._opened[resource] + self.window)

    def _limits(self, resource):
        limit = self.quota.get(resource, 5000)
        used = min(self._used[resource], limit)
        limits = {"limit": limit, "remaining": limit - used, "used": used, "reset": self._reset(resource)}
        return {f"x-ratelimit-{name}": value for name, value in limits.items()} | {"x-ratelimit-resource": resource}

    def _metered(self, request, resource):
        given = request.headers["Authorization"]
        if given and given != f"Bearer {self.token}":
            return failure(401, "Bad credentials")
        if not self._limits(resource)["x-ratelimit-remaining"]:
            return failure(403, "API rate limit exceeded")
        status, headers, body = self._endpoint(request, bool(given))
        if status == 200:
            headers["etag"] = f'W/"{hashlib.sha256(body).hexdigest()}"'
            if request.headers["If-None-Match"] == headers["etag"]:
                status, body = 304, b""
        self._used[resource] += not (status == 304 and given)
        return status, headers, body

    def _endpoint(self, request, authorised):
        match request.route.removeprefix(f"{API}/").split("/"):
            case ["repos", owner, name]:
                return self._one(self._named(f"{owner}/{name}"), authorised, f"{owner}/{name}")
            case ["repositories", number] if number.isdigit():
                return self._one(self._numbered(int(number)), authorised)
            case ["repositories"]:
                return self._since(int(request.query.get("since", 0)))
            case ["orgs", owner, "repos"] if self._is_organisation(owner):
                return self._owned(request, owner, authorised, order=lambda each: -each.created)
            case ["users", owner, "repos"]:
                return self._owned(request, owner, False, order=lambda each: each.name.lower())
            case ["search", "repositories"]:
                return self._search(request, authorised)
        return failure(404, "Not Found")

    def _is_organisation(self, owner):
        return owner.lower() in map(str.lower, self.organisations)

    def _one(self, repository, authorised, asked_as=None):
        if not repository or (repository.private and not authorised):
            return failure(404, "Not Found")
        if asked_as and asked_as.lower() != repository.name.lower():
            url = f"{self.url}{API}/repositories/{repository.id}"
            return reply(301, {"message": "Moved Permanently", "url": url}, {"location": url})
        if reason := repository.blocked:
            return reply(BLOCK_STATUS[reason], {"message": "Repository access blocked", "block": {"reason": reason}})
        return reply(200, self._described(repository))

    def _since(self, since):
        later = [each for each in self._visible(False) if each.id > since]
        items = [{key: about[key] for key in SLIM} for about in map(self._described, later[:100])]
        links = [f'<{self.url}{API}/repositories?since={items[-1]["id"]}>; rel="next"'] if len(later) > 100 else []
        links.append(f'<{self.url}{API}/repositories{{?since}}>; rel="first"')
        return reply(200, items, {"link": ", ".join(links)})

    def _owned(self, request, owner, authorised, order):
        owned = [each for each in self._visible(True) if each.owner.lower() == owner.lower()]
        if not owned and not self._is_organisation(owner):
            return failure(404, "Not Found")
        forks = {"sources": [False], "forks": [True]}.get(request.query.get("type"), [False, True])
        shown = [each for each in owned if each.fork in forks and (authorised or not each.private)]
        return reply(200, *self._page(request, sorted(shown, key=order)))

    def _search(self, request, authorised):
        try:
            tests = conditions(request.query.get("q", ""), self.ranges_exclude_ends)
        except ValueError:
            return failure(422, "Validation Failed")
        page, size = paging(request)
        if (page - 1) * size >= SEARCH_CAP:
            return failure(422, "Only the first 1000 search results are available")
        found = [each for each in self._visible(authorised) if all(test(each) for test in tests)]
        orders = {"stars": lambda each: each.stargazers_count, "updated": lambda each: each.pushed}
        if order := orders.get(request.query.get("sort")):
            found.sort(key=order, reverse=request.query.get("order") != "asc")
        if incomplete := self.incomplete > 0:
            self.incomplete -= 1
        items, headers = self._page(request, found[:SEARCH_CAP])
        items = items[1::2] if incomplete else items
        return reply(200, {"total_count": len(found), "incomplete_results": incomplete, "items": items}, headers)

    def _page(self, request, repositories):
        page, size = paging(request)
        last = math.ceil(len(repositories) / size)
        pages = {"prev": page - 1} if page > 1 else {}
        pages |= {"next": page + 1, "last": last} if page < last else {}
        links = ", ".join(
            f'<{self.url}{quote(request.route)}?{urlencode(request.query | {"page": number})}>; rel="{relation}"'
            for relation, number in pages.items()
        )
        items = [self._described(each) for each in repositories[(page - 1) * size : page * size]]
        return items, {"link": links} if links else {}

    def _described(self, repository):
        about = {key: value for key, value in vars(repository).items() if key != "blocked"}
        owner, name = repository.name.split("/")
        spdx = repository.license
        key = spdx and ("other" if spdx == "NOASSERTION" else spdx.lower())
        return about | {
            "name": name,
            "full_name": repository.name,
            "owner": {"login": owner, "type": "Organization" if self._is_organisation(owner) else "User"},
            "url": f"{self.url}{API}/repos/{repository.name}",
            "html_url": f"{self.url}/{repository.name}",
            "clone_url": f"{self.url}/{repository.name}.git",
            "created_at": stamp(repository.created),
            "pushed_at": stamp(repository.pushed),
            "license": spdx and {"key": key, "name": spdx, "spdx_id": spdx},
        }


def conditions(query, exclude_ends):
    """The tests that a repository must pass to match a search."""
    terms = [term.partition(":") for term in shlex.split(query.lower())]
    words = [word for word, colon, _ in terms if not colon]
    if not terms or len(" ".join(words)) > 256:
        raise ValueError(query)
    qualifiers = [(name, value) for name, colon, value in terms if colon]
    if "fork" not in dict(qualifiers):
        qualifiers.append(("fork", "false"))

    def has_words(each):
        text = " ".join([each.name.partition("/")[2], each.description or "", *each.topics]).lower()
        return all(word in text for word in words)

    return [has_words, *(condition(name, value, exclude_ends) for name, value in qualifiers)]


def condition(name, value, exclude_ends):
    match name:
        case "created" | "pushed":
            inside = within(value, period, exclude_ends)
            return lambda each: inside(getattr(each, name))
        case "size" | "stars":
            inside = within(value, lambda text: (int(text), int(text)), exclude_ends)
            return lambda each: inside(each.size if name == "size" else each.stargazers_count)
        case "language" | "license":
            return lambda each: (getattr(each, name) or "").lower() == value
        case "topic":
            return lambda each: value in each.topics
        case "user" | "org":
            return lambda each: each.owner.lower() == value
        case "fork":
            return lambda each: value == "true" or each.fork == (value == "only")
        case "archived":
            return lambda each: each.archived == (value == "true")
        case "is":
            return lambda each: each.private == (value == "private")
        case "in":
            return lambda _: True
    raise ValueError(name)


def within(text, span, exclude_ends):
    """`span` gives the first and last value that one bound stands for: a date is all of its seconds."""
    if ".." in text:
        start, end = text.split("..")
        low = -math.inf if start == "*" else span(start)[1] + 1 if exclude_ends else span(start)[0]
        high = math.inf if end == "*" else span(end)[0] - 1 if exclude_ends else span(end)[1]
    else:
        sign, bound = re.fullmatch(r"([<>]=?|)(.*)", text).groups()
        first, last = span(bound)
        low = {"": first, ">=": first, ">": last + 1}.get(sign, -math.inf)
        high = {"": last, "<=": last, "<": first - 1}.get(sign, math.inf)
    return lambda value: low <= value <= high


def period(text):
    first = seconds(text.upper())
    return first, first if "t" in text else first + 86399


def seconds(moment):
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def stamp(epoch):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(epoch))


def paging(request):
    return max(int(request.query.get("page", 1)), 1), min(int(request.query.get("per_page", 30)), 100)


def lowered(headers):
    return {name.lower(): value for name, value in headers.items()}


def reply(status, body, headers=None):
    kind = "text/plain" if isinstance(body, str | bytes) else "application/json"
    body = body if isinstance(body, str | bytes) else json.dumps(body)
    headers = {"content-type": f"{kind}; charset=utf-8"} | lowered(headers or {})
    return status, headers, body.encode() if isinstance(body, str) else body


def failure(status, message):
    return reply(status, {"message": message, "status": str(status)})
