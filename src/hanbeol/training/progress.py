"""A progress bar for a terminal, and a line now and then for a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(title: str, total: int, done: int = 0) -> Iterator[Callable[[str], None]]:
    """Yield a function to call, with a note, after each unit of work."""
    console = Console(stderr=True, markup=False)
    columns = *Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[note]}")
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task, last_line = bar.add_task(title, total=total, completed=done, note=""), time.monotonic()

        def advance(note: str) -> None:
            nonlocal done, last_line
            done += 1
            bar.update(task, completed=done, note=note)
            if not console.is_terminal and (
                done == total or time.monotonic() > last_line + SECONDS_BETWEEN_LINES
            ):
                last_line = time.monotonic()
                console.print(f"{title} {done}/{total} {note}", soft_wrap=True)

        yield advance
