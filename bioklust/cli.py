"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import argparse
import atexit
import gc
import io
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from bioklust import __version__
from bioklust.errors import BioKlustError, InputError, ParameterError
from bioklust.limits import limits

if TYPE_CHECKING:
    from bioklust.result import Result

FAULT = 2
INTERRUPTED = 130
TICK_SECONDS = 0.5
BEFORE_WRITING = 0.9  # the end of the progress bar is kept for writing the bundle
# The arguments of analyze() that are not settings.
NOT_SETTINGS = ("inputs", "labels", "method", "seed", "map", "progress")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show every label
    arguments = _parser().parse_args(argv)
    # Imports make a million objects that live to the end. Searching them for garbage took a seventh of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        arguments.command(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except BioKlustError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _fail(message: str) -> int:
    print(f"bioklust: {message}", file=sys.stderr)
    return FAULT


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_fail(f"{message}. See `{self.prog} --help`."))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="bioklust", description="Cluster, classify and rank unaligned biological sequences from a few labels."
    )
    parser.add_argument("--version", action="version", version=f"BioKlust {__version__}")
    parser.set_defaults(command=lambda _: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def add(name: str, command: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.set_defaults(command=command)
        return subparser

    serve = add("serve", _serve, "Start the web app and its worker.")
    serve.add_argument("--host", metavar="H", help="the address to listen on (default: this computer only)")
    serve.add_argument("--port", metavar="P", type=_whole_number(0, 65535), help="the port to listen on")
    serve.add_argument("--data-dir", metavar="D", type=Path, help="the folder for uploads, results and the database")

    run = add("run", _run, "Analyse files and write a bundle of results.")
    run.add_argument("inputs", metavar="INPUT", nargs="+", help="a file of sequences, or a table; may be compressed")
    run.add_argument("--labels", metavar="FILE", help="a table of known labels, by id or in row order")
    run.add_argument("--label-column", metavar="NAME", help="the column that holds the labels")
    run.add_argument("--method", metavar="NAME", default="auto", help="see `bioklust methods` (default: auto)")
    run.add_argument("--clusters", metavar="N", type=int, help="how many groups to find (default: from the data)")
    run.add_argument("--map", metavar="NAME", default="pca", help="see `bioklust methods` (default: pca)")
    run.add_argument("--seed", metavar="N", type=_whole_number(0, 2**32 - 1), default=0, help="(default: 0)")
    run.add_argument(
        "--set",
        metavar="PARAMETER=VALUE",
        dest="settings",
        type=_setting,
        action="append",
        default=[],
        help="a parameter or option from `bioklust methods NAME`; may be repeated",
    )

    predict = add("predict", _predict, "Apply a finished analysis to new records.")
    predict.add_argument("bundle", metavar="BUNDLE", help="the folder or zip that an analysis wrote")
    predict.add_argument("inputs", metavar="INPUT", nargs="+", help="a file of new records")
    for writer in (run, predict):
        writer.add_argument(
            "--out", metavar="FOLDER|FILE.zip", required=True, type=Path, help="where to write the bundle"
        )

    methods = add("methods", _methods, "List the methods and maps, or one method's parameters.")
    methods.add_argument("name", metavar="NAME", nargs="?", help="a method")
    return parser


def _whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return parse


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    name = name.strip().replace("-", "_")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form PARAMETER=VALUE")
    if name in NOT_SETTINGS:
        raise argparse.ArgumentTypeError(f"{name} is not a parameter that --set can change")
    return name, value


def _serve(arguments: argparse.Namespace) -> None:
    from bioklust.site.serve import serve

    serve(arguments.host, arguments.port, arguments.data_dir)


def _methods(arguments: argparse.Namespace) -> None:
    from bioklust.reference import describe_method, list_methods

    print(describe_method(arguments.name) if arguments.name else list_methods())


def _run(arguments: argparse.Namespace) -> None:
    settings = _settings(arguments)
    with _progress_bar() as progress:
        from bioklust import analyze
        from bioklust.bundle.destination import check_destination

        check_destination(arguments.out.expanduser())
        # Paths, because analyze() would take a mistyped file name for a pasted sequence.
        result = analyze(
            [Path(name) for name in arguments.inputs],
            labels=None if arguments.labels is None else Path(arguments.labels),
            method=arguments.method,
            seed=arguments.seed,
            map=arguments.map,
            progress=progress,
            **settings,
        )
        progress("Writing the bundle", 1)
        renamed = _save(result, arguments.out, [*arguments.inputs, *filter(None, [arguments.labels])])
    _print_summary(result, arguments.out, renamed)


def _predict(arguments: argparse.Namespace) -> None:
    out = arguments.out.expanduser()
    if out.resolve() == Path(arguments.bundle).expanduser().resolve():
        raise InputError(f"--out would replace the analysis in {arguments.bundle}. Choose another place.")
    with _progress_bar() as progress:
        from bioklust import predict
        from bioklust.bundle.destination import check_destination

        check_destination(out)
        result = predict(arguments.bundle, [Path(name) for name in arguments.inputs], progress, limits().block_records)
        progress("Writing the bundle", 1)
        renamed = _save(result, arguments.out, [arguments.bundle, *arguments.inputs])
    _print_summary(result, arguments.out, renamed)


def _settings(arguments: argparse.Namespace) -> dict[str, Any]:
    flags = {"clusters": arguments.clusters, "label_column": arguments.label_column}
    settings = {name: value for name, value in flags.items() if value is not None}
    for name, value in arguments.settings:
        if str(settings.setdefault(name, value)) != value:
            raise ParameterError(f"{name} is given twice, as {settings[name]} and as {value}. Keep one.")
    return settings


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Shown only on a terminal, and wiped at the end. Its clock ticks through a stage that reports nothing."""
    if not sys.stderr.isatty():
        yield lambda stage, fraction: None
        return
    started, finished, latest = time.monotonic(), threading.Event(), ("Starting", 0.0)

    def write(line: str) -> None:
        width = shutil.get_terminal_size().columns - 1
        print(f"{line:{width}.{width}}\r", end="", file=sys.stderr, flush=True)

    def draw() -> None:
        stage, done = latest
        minutes, seconds = divmod(int(time.monotonic() - started), 60)
        write(f"{done:4.0%} |{'#' * round(20 * done):20}| {minutes}:{seconds:02} {stage}")

    def report(stage: str, fraction: float) -> None:
        nonlocal latest
        latest = stage, fraction * BEFORE_WRITING
        draw()

    def tick() -> None:
        while not finished.wait(TICK_SECONDS):
            draw()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        draw()
        yield report
    finally:
        finished.set()
        clock.join()
        write("")


def _save(result: "Result", out: Path, input_paths: list[str]) -> dict[str, str]:
    from bioklust.bundle.write import write_bundle

    try:
        return write_bundle(result, out, input_paths=input_paths)
    except OSError as error:
        raise InputError(f"Cannot write to {out}: {error.strerror}. Nothing there was changed.") from error


def _print_summary(result: "Result", out: Path, renamed: dict[str, str]) -> None:
    print(result.run.headline)
    for figure in result.run.key_figures:
        print(f"  {figure.title}: {figure.value}")
    for notice in result.run.notices:
        print(f"Notice: {notice}")
    for name, new_name in renamed.items():
        print(f"Your own {name} was kept as {new_name}.")
    print(f"Results are in {out}. Start with report.html; predictions.csv has a row for each record.")
