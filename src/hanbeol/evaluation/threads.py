"""The threads that share an evaluation. They gain from FreeType, OpenCV and PyTorch, which free the GIL."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

# More would only queue for the interpreter.
WORKERS = 2


@contextmanager
def workers() -> Iterator[Executor]:
    import torch

    from hanbeol.threads import library_threads

    with library_threads(max(1, torch.get_num_threads() - WORKERS + 1)), ThreadPoolExecutor(WORKERS) as pool:
        yield pool
