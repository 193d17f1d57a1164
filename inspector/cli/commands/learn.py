"""Learn how a prompt cache works, in short lessons and a sandbox.

Each lesson asks for a prediction, lets you make the edit with a key, and shows the result. It needs no log and no
network.
"""

import argparse

from inspector.cli.shared import UsageError, add_light, at_least_one, show

EXAMPLES = """\
inspector learn                start with the first lesson
inspector learn 7              open lesson 7
inspector learn --list         list the lessons
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lesson", nargs="?", type=at_least_one, default=1, metavar="N", help="the lesson to open")
    parser.add_argument("--list", action="store_true", help="list the lessons and exit")
    add_light(parser)


def run(args: argparse.Namespace) -> int:
    from inspector.tui.learn import course

    lessons = course().lessons
    listing = "\n".join(f"{number:>2}  {lesson.title}" for number, lesson in enumerate(lessons, 1))
    if args.list:
        print(listing)
        return 0
    if args.lesson > len(lessons):
        raise UsageError(f"there is no lesson {args.lesson}; these are the lessons:\n{listing}")

    from inspector.tui.learn import LearnApp

    return show(LearnApp(args.lesson), args)
