"""The requests that a call makes, for each family of HTTP clients."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from graphdb.code.analysis import HOLE
from graphdb.code.application.routes.files import Expr
from graphdb.code.application.routes.model import RETURN
from graphdb.code.application.routes.program import Program
from graphdb.code.application.routes.servers import VERB_CALLS
from graphdb.code.application.routes.urls import VERBS, Texts, joined

# The origins of objects with `get`, `post` and `request`.
_LIBRARY = re.compile(
    r"(?:requests|httpx|aiohttp|urllib3)(?:\.\w*(?:Session|session|Client|Manager))?"
    r"|(?:axios|ky|got|superagent|supertest)(?:\.default)?(?:\.create|\.extend|\.agent)?"
    r"|.*\b(?:TestClient|test_client|AxiosInstance|HttpClient|RestTemplate|TestRestTemplate)"
    r"|(?:django|rest_framework)\.test\.\w*Client|http(?:\.Client|\.DefaultClient)?"
    r"|AF|Alamofire|Session(?:\.default)?"
)
_CLIENT_NAME = re.compile(r"(?i)(?:api|client|http|session|requests?|axios|agent|service|backend)$")
_OTHER_NAME = re.compile(r"(?i)redis|cache|mock|etcd|zk|s3|vault|ftp")
_SINGLETONS = ("shared", "instance", "INSTANCE", "getInstance")
_TEMPLATE_CALLS = {
    f"{verb}For{what}": verb.upper()
    for verb in ("get", "post", "patch")
    for what in ("Object", "Entity", "Location")
}
_VERB_OF = {name: name.upper() for name in VERB_CALLS} | _TEMPLATE_CALLS | {"PostForm": "POST"}
_BASES = ("base_url", "baseURL", "prefixUrl")


class Request(NamedTuple):
    """`method` is "" if it is not known. `function` is given if `at` annotates it."""

    method: str
    url: str
    at: Expr
    function: Expr | None = None
    is_certain: bool = True


_Found = Iterator[tuple[str, str]]  # Methods and URLs.


class Clients:
    def __init__(self, program: Program) -> None:
        self._program, self._texts = program, Texts(program)
        self._text, self._verb = self._texts.text, self._texts.verb
        readers: dict[tuple[str, ...], Callable[[Expr], _Found]] = {
            (*_VERB_OF, "request", "stream", "exchange", "upload", "download"): self._library,
            ("fetch", "$fetch", "ofetch", "useFetch", "axios", "ky", "got"): self._fetch,
            ("URLRequest", "NSMutableURLRequest"): self._url_request,
            ("data", "dataTask", "dataTaskPublisher", "bytes", "downloadTask"): self._url_session,
            ("NewRequest", "NewRequestWithContext"): self._go,
            ("Builder", "newBuilder"): self._builder,
            ("openConnection", "openStream", "readText", "readBytes"): self._connection,
            ("StringRequest", "JsonObjectRequest", "JsonArrayRequest"): self._volley,
            ("open",): self._xml_http_request,
            ("Data", "String"): self._contents,
            ("uri",): self._web_client,
            ("urlopen", "Request"): self._urllib,
        }
        self._readers = {name: reader for names, reader in readers.items() for name in names}

    def sites(self) -> Iterator[Expr]:
        """The calls that may be requests."""
        yield from self._program.calls(*self._readers)
        for file in self._program.marked:  # An instance of axios can be called.
            for name, calls in file.calls.items():
                if name not in self._readers and _CLIENT_NAME.search(name):
                    yield from (each for each in calls if not each.receiver)

    def requests(self, call: Expr) -> list[Request]:
        reader = self._readers.get(call.name, self._fetch)
        return [Request(method, url, call) for method, url in reader(call)]

    def guesses(self) -> Iterator[Expr]:
        """Calls such as `api.post("/orders")`, on something that only its name tells of.

        `client.get("orders")` may be a cache's, unless the file also gives that client a path.
        """
        groups: dict[tuple[str, str], list[Expr]] = {}
        for call in self._program.calls(*_VERB_OF):
            client = call.receiver
            if client.name in _SINGLETONS:
                client = client.receiver or client.of
            name = client.name
            if not _CLIENT_NAME.search(name) or _OTHER_NAME.search(name):
                continue
            # Given a function, it may as well be a router or a mock.
            if self._program.value(call.argument(-1)).term.op != "scope":
                groups.setdefault((call.file.path, name), []).append(call)
        for (_, name), calls in groups.items():
            if name.lower().endswith("api") or any("/" in self._path(each) for each in calls):
                yield from calls

    def guessed(self, call: Expr) -> list[Request]:
        url = self._path(call)
        url = url if url.startswith(HOLE) else joined(HOLE, url)
        return [Request(_VERB_OF[call.name], url, call, is_certain=False)]

    def _path(self, call: Expr) -> str:
        return self._text(call.argument("url", "path", "endpoint", 0))

    def _option(self, call: Expr, *names: str) -> Expr:
        """A keyword argument, or a member of an object that is passed."""
        for each in call, *map(self._program.value, call.args):
            if (each is call or each.term.op == "group") and (found := each.argument(*names)):
                return found
        return call.at(0)

    def _method(self, options: Expr, depth: int = 0) -> str:
        """From JavaScript's options, where the last word holds. "" if they can't be seen."""
        value = self._program.value(options)
        if value.term.op != "group":
            return "GET" if not options or _is_left_out(value) else ""
        for label, given in reversed([*zip(value.term.labels, value.args, strict=True)]):
            if label == "method":
                return self._verb(given)
            is_spread = label == "**" and depth < 4
            if is_spread and (method := self._method(given, depth + 1)) != "GET":
                return method
        return "GET"

    def _based(self, client: Expr, url: str) -> str:
        for made in self._program.chain(client):
            if made.term.op == "call" and (base := self._option(made, *_BASES) or _default(made)):
                return joined(self._text(base), url)
        return url

    def _library(self, call: Expr) -> _Found:
        name, is_swift = call.name, call.file.path.endswith(".swift")
        if call.holder.name == "perform" and name in _VERB_OF:  # MockMvc
            yield _VERB_OF[name], self._text(call.argument(0))
            return
        origin = self._program.origin(call.receiver or call.of)
        if not _LIBRARY.fullmatch(origin if call.receiver else origin.rpartition(".")[0]):
            return
        first, block = call.argument(0), call.argument("{")
        url = call.argument("url", "urlString", "to", 0)
        if name in _VERB_OF:
            method = _VERB_OF[name]
        elif is_swift:
            given = call.argument("method")
            method = self._verb(given) if given else "POST" if name == "upload" else "GET"
        elif name == "exchange":
            method = self._verb(call.argument(1))
        elif call.file.path.endswith(".kt"):
            given_methods = block.scope.bindings.get("method") if block else None
            method = self._verb(block.at(given_methods[-1])) if given_methods else "GET"
        elif call.file.path.endswith(".py") or self._verb(first):
            method = self._verb(call.argument("method", 0))
            url = call.argument("url", 0 if call.argument("method") else 1)
        else:
            method, url = self._method(first), self._option(call, "url")
        if not url and block:
            url = next((c.argument(0) for c in _calls_in(block) if c.name == "url"), url)
        if url:
            yield method, self._based(call.receiver, self._text(url))

    def _fetch(self, call: Expr) -> _Found:
        if call.file.path.endswith((".py", ".kt", ".java", ".swift", ".go")):
            return
        is_global = not call.receiver or call.receiver.name in ("window", "globalThis")
        is_own = self._program.value(call.of).term.op == "scope"
        is_fetch = is_global and not is_own and call.name.lower().endswith("fetch")
        if is_fetch or _LIBRARY.fullmatch(self._program.origin(call.of)):
            url, options = call.argument(0), call.argument(1)
            first = self._program.value(url)
            if first.term.op == "group":
                url, options = first.argument("url"), first
            elif first.term.op == "call" and first.name == "Request":
                url, options = first.argument(0), options or first.argument(1)
            if url:
                yield self._method(options), self._based(call.of, self._text(url))

    def _url_request(self, call: Expr) -> _Found:
        """Its method may be set by whoever it is returned to."""
        url, made = self._text(call.argument("url")), call
        while not (given := list(self._texts.assigned(made, "httpMethod"))):
            returned = map(made.at, made.scope.bindings.get(RETURN, ()))
            if not any(self._program.value(each)[:2] == call[:2] for each in returned):
                break
            if not made.frames:
                self._program.wanted.append(made)
                yield "", url
                return
            made = made.caller
        given = given or [each for each in [call.argument("method")] if each]
        for method in map(self._verb, given) if given else ["GET"]:
            yield method, url

    def _url_session(self, call: Expr) -> _Found:
        url = call.argument("from", "with", "for")
        if url and self._program.value(url).name != "URLRequest":
            yield "GET", self._text(url)

    def _go(self, call: Expr) -> _Found:
        if call.receiver.name in ("http", "httptest"):
            first = int(call.name.endswith("Context"))
            yield self._verb(call.argument(first)), self._text(call.argument(first + 1))

    def _builder(self, call: Expr) -> _Found:
        """OkHttp's and Java's own, whether their calls are chained or not."""
        if call.receiver.name not in ("Request", "HttpRequest"):
            return
        url, methods, is_built, place = call.argument(0), [], False, call
        while True:
            for each in self._builder_calls(call, place):
                is_built |= each.name == "build"
                if each.name in ("url", "uri"):
                    url = each.argument(0)
                elif each.name == "method":
                    methods.append(self._verb(each.argument(0)))
                elif each.name.upper() in VERBS:
                    methods.append(each.name.upper())
            if is_built or not place.frames:
                break
            place = place.caller
        if not is_built and not methods:  # Whoever it is returned to may set the method.
            self._program.wanted.append(place)
            methods = [""]
        for method in methods or ["GET"]:
            yield method, self._text(url) or HOLE

    def _builder_calls(self, builder: Expr, place: Expr) -> Iterator[Expr]:
        """Those that are made on it in the function of `place`."""
        for each in map(place.at, place.file.calls_in[place.term.scope]):
            if each.name in ("url", "uri", "method", "build") or each.name.upper() in VERBS:
                around = each.at(each.file.scope_terms.get(each.term.scope, 0)).holder
                subject = each.receiver or (around.receiver if around.name == "apply" else each)
                if any(one[:2] == builder[:2] for one in self._program.chain(subject)):
                    yield each

    def _connection(self, call: Expr) -> _Found:
        """`java.net.URL`. What its function sets before it opens another is meant for this one."""
        made = self._program.value(call.receiver)
        if not call.file.path.endswith((".java", ".kt")) or made.name not in ("URL", "toURL"):
            return
        given: list[Expr] = []
        output: list[Expr] = []
        if call.name == "openConnection":
            given, output = _set_after(call, "requestMethod"), _set_after(call, "doOutput")
        for method in map(self._verb, given) if given else ["POST" if output else "GET"]:
            yield method, self._text(made)

    def _volley(self, call: Expr) -> _Found:
        if call.file.path.endswith((".java", ".kt")) and (method := self._verb(call.argument(0))):
            yield method, self._text(call.argument(1))

    def _xml_http_request(self, call: Expr) -> _Found:
        if call.argument(1) and self._program.origin(call.receiver).endswith("XMLHttpRequest"):
            yield self._verb(call.argument(0)), self._text(call.argument(1))

    def _contents(self, call: Expr) -> _Found:
        """Foundation reads files this way too."""
        if (url := self._text(call.argument("contentsOf"))).startswith(("http://", "https://")):
            yield "GET", url

    def _web_client(self, call: Expr) -> _Found:
        """Spring's `client.get().uri(...)`."""
        before = call.receiver
        if before.term.op == "call" and before.name in _VERB_OF and not before.args:
            yield _VERB_OF[before.name], joined(HOLE, self._text(call.argument(0)))

    def _urllib(self, call: Expr) -> _Found:
        url = call.argument("url", 0)
        if self._program.origin(call.of).startswith("urllib.") and url.name != "Request":
            default = "POST" if call.argument("data", 1) else "GET"
            given = call.argument("method")
            yield self._verb(given) if given else default, self._text(url)


def _is_left_out(value: Expr) -> bool:
    """Whether it is a parameter that the call at hand passes nothing for."""
    if value.term.op != "parameter" or not value.frames:
        return False
    frame = value.frames[0]
    return value.term.of >= len(frame.caller.terms[frame.call].args)


def _set_after(call: Expr, name: str) -> list[Expr]:
    """What a property or its setter is given, up to the function's next call of the same name."""
    file, setter = call.file, f"set{name[0].upper()}{name[1:]}"
    found = [each.argument(0).number for each in file.calls.get(setter, ())]
    for scope in file.scopes:
        for bound, terms in scope.bindings.items():
            found += terms if bound.rpartition(".")[2] == name else ()
    later = (each.number for each in file.calls[call.name] if each.number > call.number)
    span = range(call.number, min(later, default=len(file.terms)))
    around = call.term.scope
    return [
        call.at(n) for n in found if n in span and around in file.enclosing(file.terms[n].scope)
    ]


def _calls_in(block: Expr) -> Iterator[Expr]:
    return map(block.at, block.file.calls_in.get(block.term.of, ()))


def _default(client: Expr) -> Expr | None:
    """Ktor's `HttpClient { defaultRequest { url(...) } }`."""
    block = client.argument("{")
    found = (each.argument(0) for each in _calls_in(block) if each.name == "url") if block else ()
    return next(iter(found), None)
