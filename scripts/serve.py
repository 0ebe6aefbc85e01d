"""`glyphwise serve`: a page and an HTTP API that read formulas."""

import argparse
import errno
import ipaddress
import socket
import sys

from glyphwise.scripts.options import add_reader_options, open_reader, positive
from glyphwise.scripts.server.limits import Limits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on (default: %(default)s, this computer only)",
    )
    parser.add_argument("--port", type=_port, default=8000, help="0 takes a free one (default: %(default)s)")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a name by which clients reach the server, besides localhost and IP addresses; may be repeated",
    )
    for option, default, unit, meaning in (
        ("--max-upload", Limits.upload_bytes >> 20, "MIB", "the largest upload"),
        ("--upload-timeout", Limits.upload_seconds, "SECONDS", "the time that an upload may take"),
        ("--queue", Limits.queue, "N", "pictures being uploaded, waiting or read at once"),
    ):
        parser.add_argument(
            option, type=positive, default=default, metavar=unit, help=f"{meaning} (default: {default})"
        )
    add_reader_options(parser)


def run(arguments: argparse.Namespace) -> int:
    import python_multipart  # noqa: F401  Starlette would miss it only at the first upload of a form.
    import uvicorn

    from glyphwise.scripts.server.app import create_app

    with _listen(arguments.host, arguments.port) as listener:
        limits = Limits(arguments.max_upload << 20, arguments.upload_timeout, arguments.queue)
        names = [arguments.host, *arguments.allow_host]
        reader = open_reader(arguments)
        # On torch, one picture takes all the cores.
        app = create_app(reader, arguments.threads if reader.uses_one_core else 1, limits, names)
        config = uvicorn.Config(app, log_level="warning", ws="none", server_header=False)
        _announce(*listener.getsockname()[:2])
        uvicorn.Server(config).run([listener])
    return 0


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OSError(
                f"port {port} is taken; choose another with --port, or any free one with --port 0"
            ) from error
        raise OSError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(host: str, port: int) -> None:
    address = ipaddress.ip_address(host)
    shown = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    print(f"Serving on http://{shown}:{port} (API docs at /docs). Press Ctrl+C to stop.", flush=True)
    if not address.is_loopback:
        print(
            "glyphwise: other computers can reach this server, and it asks for no password", file=sys.stderr
        )
