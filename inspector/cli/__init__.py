"""The `inspector` command. Each subcommand is a module that imports its heavy dependencies only when it runs."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from importlib import import_module
from typing import NoReturn

from inspector import __version__
from inspector.cli.shared import UsageError, exit_on_signals, set_encodings
from inspector.runtime import batch_mode, screen_mode


@contextmanager
def _reading_mode() -> Iterator[None]:
    """On a first run no price is stored yet, so the price list is loaded meanwhile in another process."""
    from platformdirs import user_cache_path

    with batch_mode(), ExitStack() as helper:
        if not os.access(user_cache_path("inspector"), os.F_OK):
            from inspector.helper import helper_process

            helper.enter_context(helper_process("genai_prices.data"))
        yield


# Each command, with the mode that it runs in.
COMMANDS: dict[str, Callable[[], AbstractContextManager[None]]] = {
    "watch": screen_mode,
    "demo": screen_mode,
    "learn": screen_mode,
    "report": _reading_mode,
    "simulate": _reading_mode,
    "compare": _reading_mode,
    "check": _reading_mode,
    "record": nullcontext,
}
DESCRIPTION = "See what each request of an AI agent did to the prompt cache: where, why, and what to do."
EXAMPLES = """\
inspector                      watch the agents installed here
inspector logs/                watch a folder or a file
inspector demo                 watch a sample session
inspector report               rank this project's cache breaks by cost
inspector simulate             what would have cost this project less
inspector report --help        the options of one command
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It may quote a file's name, which a shell's wildcard put among the arguments."""
        from inspector.tracker.text import visible

        super().error(visible(message))


def _epilog(examples: str) -> str:
    return "examples:\n" + "".join(f"  {line}\n" for line in examples.strip().splitlines())


def _parser(commands: Iterable[str]) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = _Parser("inspector", None, DESCRIPTION, _epilog(EXAMPLES), formatter_class=layout)
    parser.add_argument("--version", action="version", version=f"inspector {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in commands:
        module = import_module(f"{__name__}.commands.{name}")
        about = module.__doc__ or ""
        command = subparsers.add_parser(
            name,
            help=about.partition("\n")[0],
            description=about,
            epilog=_epilog(module.EXAMPLES),
            formatter_class=layout,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status. 1 is only ever a command's own answer, since for `check` it means a broken cache."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] not in (*COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "watch")
    if sys.stdout is None:
        return _refuse("standard output is closed")
    try:
        set_encodings()
        with COMMANDS.get(words[0], nullcontext)(), exit_on_signals():
            args = _parser(words[:1] if words[0] in COMMANDS else COMMANDS).parse_args(words)
            status: int = args.run(args)
            sys.stdout.flush()
        return status
    except UsageError as error:
        message = str(error)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Such as a full disk, or a working folder that was deleted.
        _drop_unwritable_output()
        if isinstance(error, BrokenPipeError):
            return 141
        message = str(error)
    except MemoryError:
        message = "there is not enough memory"
    except (ImportError, RuntimeError, SystemError) as error:
        # Short of memory, these are what a library that cannot be loaded or a thread that cannot start raises.
        message = f"it could not run, perhaps for lack of memory: {error}"
    except Exception:
        sys.excepthook(*sys.exc_info())
        return 2
    # Only here is the traceback gone, and with it the memory that its frames held.
    return _refuse(message)


def _refuse(message: str) -> int:
    try:
        from inspector.tracker.text import visible
    except (ImportError, MemoryError, OSError, SystemError):
        print("inspector:", ascii(message), file=sys.stderr)
    else:
        print("inspector:", "\n".join(map(visible, message.split("\n"))), file=sys.stderr)
    return 2


def _drop_unwritable_output() -> None:
    """Python flushes stdout again at exit, and would complain there."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
