"""The `glyphwise` command: choose a subcommand, and turn failures into one line each."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

# Each is a module here with `add_arguments(parser)` and `run(arguments) -> exit status`.
COMMANDS = {
    "read": "read pictures of formulas into LaTeX",
    "correct": "mend LaTeX that was misread or mistyped",
    "serve": "serve a page and an HTTP API that read formulas",
    "evaluate": "measure accuracy and time on a labelled folder",
    "calibrate": "fit a model's score to labelled folders",
    "train": "train or fine-tune a recognizer or a corrector",
    "synthesize": "draw labelled training pictures",
    "infer": "read the pictures of a contest's input.txt into output.csv",
    "decode": "decode CTC matrices into text by word beam search",
    "bench": "time the pipeline beside a stand-in of PP-FormulaNet-S",
}
# The extra that brings each optional package.
_EXTRAS = {
    **dict.fromkeys(["accelerate", "datasets", "evaluate", "peft", "pyarrow", "pydantic"], "train"),
    **dict.fromkeys(["fontTools", "freetype", "skimage"], "train"),
    **dict.fromkeys(["fastapi", "python_multipart", "uvicorn"], "serve"),
    "timm": "timm",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="glyphwise", description="Pictures of formulas to LaTeX, offline.")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    commands = {
        name: subparsers.add_parser(name, help=job, description=job) for name, job in COMMANDS.items()
    }
    if not argv or argv[0] not in commands:
        if not parser.parse_args(argv).version:
            parser.print_help(sys.stderr)
            return 2
        print(import_module("importlib.metadata").version("glyphwise"))
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name may be in any encoding.
    try:
        module = import_module(f"glyphwise.scripts.{argv[0]}")
        module.add_arguments(commands[argv[0]])
        command = commands[argv[0]]
        # Options may stand between file names, but that way of parsing mishandles "--".
        parse = command.parse_args if "--" in argv else command.parse_intermixed_args
        status = module.run(parse(argv[1:]))
        sys.stdout.flush()
    except BrokenPipeError:
        # The consumer, such as `head`, has enough. Python's last flush must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (OSError, ValueError) as error:
        print(f"glyphwise: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        if (package := str(error.name).partition(".")[0]) not in _EXTRAS:
            raise
        install = f'pip install ".[{_EXTRAS[package]}]"'
        print(f"glyphwise: {argv[0]} needs {package}; in the clone, run: {install}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status


if __name__ == "__main__":
    sys.exit(main())
