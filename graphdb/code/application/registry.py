"""What is read beside the code, and what links it. Each is imported only if a file needs it.

A reader is a module with an analyzer's `parse(path, context, data)`, which may run in another
process. Its outline's `summary` is its notes on the file. With neither notes nor problems it has
declined the file. A linker is a module with `link(application)`, which returns facts by path. It
keeps no state: it runs afresh after any change, and the ledger finds what differs.
"""

from __future__ import annotations

from typing import NamedTuple


class Reader(NamedTuple):
    module: str  # Under `graphdb.code.application`.
    suffixes: tuple[str, ...]
    marker: str  # A pattern. A file that lacks it is not parsed.
    language: str = ""  # Of a document, which becomes a `SourceFile`. "" for a reader of code.
    needs: tuple[str, ...] = ()  # It reads nothing unless one of these readers has notes.
    path_marker: str = ""  # A pattern. A file whose path has it needs no `marker`.


class Linker(NamedTuple):
    module: str
    needs: tuple[str, ...]  # It runs only if one of these readers has notes.


_IOS = "UIKit|SwiftUI|View\\b|Controller|Observable|@Published|[sS]egue|Storyboard|Route"
ROUTE_CODE = (".py", ".kt", ".java", ".swift", ".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx")
OPENAPI_NAME = r"(?i)(?:^|[/.])(?:openapi|swagger)\.\w+$"
ANDROID_CODE = r"import androidx?\.|@Composable|NavGraphBuilder|(?:Activity|Fragment)(?:Compat)?\b"
# By their paths these are Android's, whatever has become of their text.
ANDROID_XML = (
    r"(?:^|/)(?:AndroidManifest|res/(?:layout|navigation|menu)(?:-[^/]+)?/[^/]+|values/strings"
    r"|(?:activity|fragment)_\w+|nav_graph\w*)\.xml$"
)

READERS: tuple[Reader, ...] = (
    # API schemas
    Reader(
        "api.openapi",
        (".json", ".yaml", ".yml"),
        r"""(?m)(?:openapi|swagger)["']?\s*:\s*["']?\d|\A\s*\{\s*"(?:openapi|swagger)"\s*:"""
        r"""|^openapi:[ \t]*[^\s#]|^paths:\s*["']?/.*:|"paths"\s*:\s*\{\s*"/""",
        "openapi",
        path_marker=OPENAPI_NAME,
    ),
    Reader("api.proto", (".proto",), "", "proto"),
    # Code that serves or calls an API
    Reader(
        "routes.reader",
        ROUTE_CODE,
        r"""["'`](?:/|https?:)|[})]/\w|\$\w+/|(?i:api|client)\.(?:get|post|put|patch|delete)"""
        r"|@(?:GET|POST|PUT|PATCH|DELETE|HEAD|HTTP|Controller|\w+Mapping|\w+Exchange)\b"
        r"|urlpatterns|[Rr]outer|[Bb]lueprint|URL|Retrofit|ktor|okhttp|axios|fetch\(|requests|httpx"
        r"|%s/|Request\.Builder"
        r"|net/http|Alamofire|grpc|Grpc|GRPC|Servicer|Stub\b|\.Unimplemented|pb\.\w+Client",
        needs=("api.openapi", "api.proto"),
    ),
    # Android
    Reader("screens.android.code", (".kt", ".java"), ANDROID_CODE),
    Reader(
        "screens.android.support",
        (".kt", ".java"),
        r"const val |(?:sealed|enum) (?:class|interface) |object |@Serializable|ViewModel"
        r"|static final String |\.navigate\(",
        needs=("screens.android.code",),
    ),
    Reader(
        "screens.android.resources",
        (".xml",),
        r"schemas\.android\.com/apk/res|xmlns:android\b|\sandroid:\w+\s*=|<string\s+name\s*=",
        "xml",
        path_marker=ANDROID_XML,
    ),
    # iOS
    Reader("screens.ios.storyboards", (".storyboard", ".xib"), "", "interface_builder"),
    Reader("screens.ios.swift", (".swift",), _IOS),
    Reader("screens.ios.plists", ("info.plist",), "", "plist"),
    # Documents
    Reader(
        "documents.reading",
        (".md", ".markdown", ".mdx"),
        r"(?im)^(?:graphdb|type|kind|doc.type|category|domain) ?[:=]"
        r"|^(?:#|title).*(?:prd|brd|srs|requirement|product|spec|stor[yi]|epic|domain|bounded)"
        r"|^.{0,80}(?:prd|requirement|spec|domain).{0,80}\n=="
        r"|acceptance|\b(?:I|we)(?: want| need| would like|.d like| can)"
        r"|(?-i:\b(?:REQ|N?FR|US|UC|BR|PRD|STORY)[A-Z_-]{0,26}\d)",
        "markdown",
        path_marker="(?i)prd|brd|srs|requirement|product|spec|stor[yi]|epic|feature|backlog"
        "|domain|bounded|validation",
    ),
)

# Each sees the facts of those before it.
LINKERS: tuple[Linker, ...] = (
    # API schemas
    Linker("api.operations", ("api.openapi",)),
    Linker("api.services", ("api.proto",)),
    # Android
    Linker("screens.android.linker", ("screens.android.code", "screens.android.resources")),
    # iOS
    Linker("screens.ios.linker", ("screens.ios.swift", "screens.ios.storyboards")),
    # Code that serves or calls an API, and what screens touch
    Linker("routes.linker", ("api.openapi", "api.proto")),
    Linker(
        "routes.touches",
        tuple(each.module for each in READERS if each.module.startswith(("api.", "screens."))),
    ),
    # Documents
    Linker("documents.linking", ("documents.reading",)),
)
