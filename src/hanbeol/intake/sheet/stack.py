"""What the filled pages of a job, taken together, lack or have twice."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from hanbeol.intake.sheet.cells import FilledPage

log = logging.getLogger(__name__)

MOST_LISTED = 30


@dataclass(frozen=True)
class Gaps:
    missing_pages: list[str]
    doubled_pages: list[str]
    empty: list[str]
    """The characters that no box has writing for."""

    def warn(self) -> None:
        for page in self.missing_pages:
            log.warning("%s is missing", page)
        for page in self.doubled_pages:
            log.warning("%s: each copy is used, but for glyphs that are clearly worse", page)
        if self.empty:
            rest = f" and {len(self.empty) - MOST_LISTED} more" * (len(self.empty) > MOST_LISTED)
            log.info("boxes left empty: %s%s", " ".join(self.empty[:MOST_LISTED]), rest)


def in_order(pages: Sequence[FilledPage]) -> list[FilledPage]:
    return sorted(pages, key=lambda page: (page.code.mark, page.code.number))


def gaps(pages: Sequence[FilledPage]) -> Gaps:
    missing, doubled = [], []
    for mark, total in dict.fromkeys((page.code.mark, page.code.pages) for page in pages):
        for number in range(1, total + 1):
            title = f"page {number} of {total} of sheet {mark:04X}"
            names = [page.name for page in pages if (page.code.mark, page.code.number) == (mark, number)]
            if not names:
                missing.append(title)
            elif len(names) > 1:
                times = "twice" if len(names) == 2 else f"{len(names)} times"
                doubled.append(f"{title} is given {times} ({'; '.join(names)})")
    written = {cut.glyph.char for page in pages for cut in page.cuts}
    empty = dict.fromkeys(char for page in pages for char in page.empty if char not in written)
    return Gaps(missing, doubled, list(empty))
