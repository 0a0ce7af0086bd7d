"""Run steps side by side. Their time goes mostly on FreeType, OpenCV and PyTorch, which free the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

# More would only queue for the interpreter.
WORKERS = 2

Result = TypeVar("Result")


def side_by_side(tasks: Iterable[Callable[[], Result]]) -> list[Result]:
    """Give the longest first."""
    import torch

    from hanbeol.threads import library_threads

    with library_threads(max(1, torch.get_num_threads() - WORKERS + 1)), ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(lambda task: task(), tasks))
