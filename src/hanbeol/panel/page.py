"""The page that raters get, and writing it together with its key."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from hanbeol.errors import HanbeolError
from hanbeol.files import StrPath, replacing
from hanbeol.panel import ratings
from hanbeol.panel.key import Key, key_beside
from hanbeol.reporting.pages import render, write_page

PAGE = "index.html"


@dataclass(frozen=True)
class Round:
    key: Key
    references: Mapping[str, Sequence[str]]
    """For each source, the pictures to show beside its items, as data URIs."""

    def page(self) -> str:
        """It names no source, and has everything in the order of the ids, which is a shuffled one."""
        sets: dict[tuple[str, ...], int] = {}
        items = [
            {
                "id": item.id,
                "label": item.label,
                "picture": item.picture,
                "references": sets.setdefault(tuple(self.references.get(item.source, ())), len(sets)),
            }
            for item in sorted(self.key.items, key=lambda item: item.id)
        ]
        shown = {"version": ratings.VERSION, "code": self.key.round, "items": items, "references": list(sets)}
        return render(
            __package__,
            "rating.html",
            round=shown | asdict(self.key.questionnaire),
            of_images=self.key.is_of_images,
        )

    def save(self, folder: StrPath, key: StrPath | None = None) -> tuple[Path, Path]:
        """Write the page into a folder and the key outside it, and return both paths.

        Only the files of this same round are written over: without its key, a round's ratings are lost.
        """
        page_path, key_path = paths(folder, key)
        if key_path.exists() and Key.load(key_path).round != self.key.round:
            raise HanbeolError(
                f"{key_path} is the key of another round, whose ratings need it: "
                "choose another name, or delete it and its page"
            )
        with replacing(key_path) as draft:
            if page_path.exists() and self.key.items[0].id.encode() not in page_path.read_bytes():
                raise HanbeolError(f"{page_path} is another page: choose another folder, or delete it")
            draft.write_bytes(self.key.dumps().encode())
            write_page(page_path, self.page())
        return page_path, key_path


def paths(folder: StrPath, key: StrPath | None = None) -> tuple[Path, Path]:
    """Where the page and the key go. Raises if the key would travel with the page."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise HanbeolError(f"{folder} is a file: name a folder for the page")
    key = Path(key) if key else key_beside(folder)
    if key.resolve().is_relative_to(folder.resolve()):
        raise HanbeolError(
            f"the key would be in {folder}, which goes to the raters: put it elsewhere (--key)"
        )
    return folder / PAGE, key
