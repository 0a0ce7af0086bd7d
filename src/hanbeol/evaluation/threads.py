"""Run steps side by side. Their time goes mostly on FreeType, OpenCV and PyTorch, which free the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

# More would only queue for the interpreter.
WORKERS = 2

Result = TypeVar("Result")


def side_by_side(tasks: Iterable[Callable[[], Result]]) -> list[Result]:
    """Give the longest first. The libraries' own threads would fight these for the cores, so they rest."""
    import torch

    threads = torch.get_num_threads(), cv2.getNumThreads()
    torch.set_num_threads(max(1, threads[0] - WORKERS + 1))
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(WORKERS) as pool:
            return list(pool.map(lambda task: task(), tasks))
    finally:
        torch.set_num_threads(threads[0])
        cv2.setNumThreads(threads[1])
