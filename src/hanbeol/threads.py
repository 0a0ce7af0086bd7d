"""Keep the libraries' own threads from fighting ours for the cores."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import torch
from threadpoolctl import threadpool_limits


@contextmanager
def library_threads(for_torch: int = 1) -> Iterator[None]:
    """Hold BLAS and OpenCV to one thread each, and PyTorch to this many."""
    before = torch.get_num_threads(), cv2.getNumThreads()
    torch.set_num_threads(for_torch)
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(before[0])
        cv2.setNumThreads(before[1])
