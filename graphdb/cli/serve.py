"""`graphdb serve`."""

from __future__ import annotations

import os

import click

from graphdb import extras
from graphdb.cli import databases, process
from graphdb.cli.options import db_option, help_option, report, seconds, start
from graphdb.cli.terminal import say

_POSITIVE = click.IntRange(min=1)


@click.command()
@db_option
@click.option(
    "--project",
    metavar="NAME",
    default="default",
    show_default=True,
    help="The project of a request that names none.",
)
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on. 0 takes any free one.",
)
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any but loopback needs a token.",
)
@click.option(
    "--token-file",
    metavar="FILE",
    help="Lines of SECRET, or of SECRET PROJECT. $GRAPHDB_TOKEN may hold such lines too.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="Another name that clients know the server by. It needs a token. Repeat it for each.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    callback=seconds,
    help="Stop a query after this long.  [default: 10]",
)
@click.option("--max-rows", metavar="N", type=_POSITIVE, help="Cut a result here.  [default: 1000]")
@click.option(
    "--max-bytes",
    metavar="N",
    type=_POSITIVE,
    help="Cut a result, or a file, at this size.  [default: 4 MiB]",
)
@click.option(
    "--max-memory",
    metavar="N",
    type=_POSITIVE,
    help="Stop a query once the process has grown by so many bytes.  [default: 1 GiB]",
)
@click.option(
    "--max-request-bytes",
    metavar="N",
    type=_POSITIVE,
    default=1 << 20,
    show_default=True,
    help="Refuse a larger query, with its parameters.",
)
@click.option(
    "--concurrency",
    metavar="N",
    type=_POSITIVE,
    default=4,
    show_default=True,
    help="How many requests read at once. Others wait for up to --timeout.",
)
@help_option
def serve(
    db: str | None,
    project: str,
    port: int,
    host: str,
    token_file: str | None,
    allowed_hosts: tuple[str, ...],
    timeout: float | None,
    max_rows: int | None,
    max_bytes: int | None,
    max_memory: int | None,
    max_request_bytes: int,
    concurrency: int,
) -> None:
    """Serve the explorer and a read-only HTTP API, until Ctrl-C.

    Other processes may write meanwhile. The page /docs describes the API.

    \b
    Example:
      graphdb serve --db fleet.db --port 8080
    """
    settings = start(db)
    for library in "fastapi", "uvicorn":
        extras.require(library, "graphdb serve")
    from graphdb.server import Limits, create_app, hosts, running
    from graphdb.server.tokens import VARIABLE, parse_tokens, read_tokens

    tokens = parse_tokens(os.environ[VARIABLE], VARIABLE) if VARIABLE in os.environ else []
    tokens += [] if token_file is None else read_tokens(token_file)
    running.check_host(host, has_tokens=bool(tokens))
    if host and not hosts.is_address(host) and not hosts.is_loopback(host):
        allowed_hosts += (host,)
    usual = Limits()
    with databases.reading(settings, project) as opened:
        app = create_app(
            settings.data_path,
            project=opened.name,
            tokens=tokens,
            allowed_hosts=allowed_hosts,
            limits=Limits(
                timeout or usual.seconds,
                max_rows or usual.rows,
                max_bytes or usual.bytes,
                max_memory or usual.memory,
            ),
            max_request_bytes=max_request_bytes,
            concurrency=concurrency,
        )
        known = {None, "default", *opened.environment.projects()}
    for name in sorted({str(each.project) for each in tokens if each.project not in known}):
        say(f"Warning: a token is for the project {name!r}, which does not exist yet")
    with running.listen(host, port) as listener:
        if not hosts.is_loopback(host):
            say("Warning: HTTP is not encrypted, so tokens and answers can be read on the way")
        running.run(
            app,
            listener,
            lambda url: report(f"Serving {settings.data_path} at {url} (Ctrl-C stops it)"),
        )
    report("Stopped")
    if app.state.service.database.is_being_read:
        process.leave()
