"""The learned prior: where a jamo's strokes go, given its neighbours and a style code."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, silu

from hanbeol.engines.strokes.kinship import Kinship
from hanbeol.hangul import EXTRAS, FINALS, INITIALS, VOWELS, indices, is_syllable, layout, syllable
from hanbeol.training.weights import restored, save_weights

KIND, VERSION = "strokes model", 2
SHIPPED = Path(__file__).with_name("strokes.safetensors")

FIRST_VOWEL = len(INITIALS)
EMPTY = FIRST_VOWEL + len(VOWELS)
FIRST_EXTRA = EMPTY + len(FINALS)
# The layout of each of the network's settings. The extras have one of their own.
LAYOUT_OF = torch.tensor([*(layout(syllable(0, v, f)) for v in range(len(VOWELS)) for f in (0, 1)), 6])
PLAIN_RADIUS = 2.3
TABLES = ("plain", "stroke_of", "leg_of", "in_ring", "rounding", "joints", "across", "places")


@dataclass(frozen=True)
class Dimensions:
    code: int = 80
    width: int = 256
    depth: int = 3
    bends: int = 20
    extras: str = EXTRAS


class Links(NamedTuple):
    """The fields of `Skeletons` that no style changes."""

    used: Tensor
    joined: Tensor
    joints: Tensor
    across: Tensor


class Skeletons(NamedTuple):
    """A batch of characters, each as three shapes of `n` points in the cell."""

    points: Tensor
    """[batch, 3, n, 3]: x, y and the pen's radius."""
    used: Tensor
    """[batch, 3, n]"""
    joined: Tensor
    """[batch, 3, n - 1]: whether a segment leads from a point to the next."""
    joints: Tensor
    across: Tensor
    """Those of the network, for these shapes."""
    plain: Tensor
    """[batch, 3, n, 2]: the points before the style moved them."""
    bend: Tensor
    """[batch, 3, n, 3]: the share of that move which no affine map of the shape explains."""
    warp: Tensor
    """[batch, 3, 2, 2]: that affine map's linear part, less the identity."""


class Network(nn.Module):
    plain: Tensor
    """[shapes, n, 2], in each shape's own box."""
    stroke_of: Tensor
    """[shapes, n]: the stroke of each point, or -1 where it is not used."""
    leg_of: Tensor
    """[shapes, n]: the leg that leaves each point, or -1."""
    in_ring: Tensor
    """[shapes, n]"""
    rounding: Tensor
    """[shapes, n, n]: keeps rings closed and round, and leaves other points alone."""
    joints: Tensor
    """[shapes, joints, n]: takes the points to the offset of each end that lies on another stroke."""
    across: Tensor
    """[shapes, joints, 2]: the way across that other stroke."""
    places: Tensor
    """[settings, 3, 2, 2]: each role's scale and shift. A setting is a vowel with or without a final."""
    typical: Tensor
    """[code]: the mean style of the corpus."""
    spread: Tensor
    """[code, code]: `typical + noise @ spread` varies as the corpus does."""

    def __init__(self, size: Dimensions, tables: dict[str, Tensor]) -> None:
        super().__init__()
        self.size = size
        for name in TABLES:
            self.register_buffer(name, tables[name])
        self.register_buffer("typical", torch.zeros(size.code))
        self.register_buffer("spread", torch.eye(size.code))
        shapes, points = self.stroke_of.shape

        def learned(deviation: float, *shape: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(shape) * deviation)

        # For each role, a bias and a gate on the style: from each shape present, and from the setting.
        self.context = learned(0.25, shapes + len(self.places), 3 * 2 * size.width)
        self.style = learned(0.5 * size.code**-0.5, 3, size.code, size.width)
        self.boldness = learned(0, size.code)
        self.layers = nn.ModuleList(nn.Linear(size.width, size.width) for _ in range(size.depth))
        self.head = learned(0, size.width, 7 + size.bends)
        self.bends = learned(0.06, shapes, points, 3 * size.bends)
        self.kinship = Kinship()

    @property
    def letters(self) -> tuple[str, ...]:
        """The jamo or the character of each shape."""
        return (*INITIALS, *VOWELS, *FINALS, *self.size.extras)

    def shapes(self, chars: str | list[str]) -> Tensor:
        """[len(chars), 3]"""

        def of(char: str) -> tuple[int, int, int]:
            if not is_syllable(char):
                return FIRST_EXTRA + self.size.extras.index(char), EMPTY, EMPTY
            initial, vowel, final = indices(char)
            return initial, FIRST_VOWEL + vowel, EMPTY + final

        return torch.tensor([of(char) for char in chars])

    def jamo(self, shapes: Tensor) -> Tensor:
        """[batch, 3]: the indices of syllables' initials, vowels and finals."""
        return shapes - shapes.new_tensor([0, FIRST_VOWEL, EMPTY])

    def settings(self, shapes: Tensor) -> Tensor:
        """[batch]: the row of `places`. The last is for extras."""
        return ((shapes[:, 1] - FIRST_VOWEL) * 2 + (shapes[:, 2] > EMPTY)).clamp(max=len(self.places) - 1)

    def layouts(self, shapes: Tensor) -> Tensor:
        """[batch]"""
        return LAYOUT_OF.to(shapes.device)[self.settings(shapes)]

    def links(self, shapes: Tensor) -> Links:
        joined = self.leg_of[shapes][..., :-1] >= 0
        return Links(self.stroke_of[shapes] >= 0, joined, self.joints[shapes], self.across[shapes])

    def forward(self, codes: Tensor, shapes: Tensor) -> Skeletons:
        """From a style code for each role, [batch, 3, code], and `shapes` [batch, 3]."""
        settings = self.settings(shapes)
        keys = torch.cat([shapes, len(self.plain) + settings[:, None]], 1)
        context = embedding_bag(keys, self.context, mode="sum")
        bias, gate = context.view(len(keys), 3, 2, -1).unbind(2)
        hidden = bias + (1 + gate) * torch.einsum("brc,rcw->brw", codes, self.style)
        for layer in self.layers:
            hidden = hidden + layer(silu(hidden))
        warp, shift, weight, amounts = (silu(hidden) @ self.head * 0.5).split([4, 2, 1, self.size.bends], -1)

        # A weighted sum of rows of one table, which spares a copy of each part's own matrix.
        present, which = shapes.flatten().unique(return_inverse=True)
        bends = (self.rounding[present] @ self.bends.index_select(0, present)).view(
            len(present), -1, self.size.bends
        )
        rows = self.size.bends * which[:, None] + torch.arange(self.size.bends, device=which.device)
        bend = embedding_bag(
            rows, bends.mT.flatten(0, 1), mode="sum", per_sample_weights=amounts.flatten(0, 1)
        )
        bend = bend.view(*shapes.shape, -1, 3)

        links, place = self.links(shapes), self.places[settings]
        plain = self.plain[shapes] * place[:, :, :1] + place[:, :, 1:]
        warp = 0.3 * warp.unflatten(-1, (2, 2))
        xy = plain + (plain - middles(plain, links.used)) @ warp + 6 * shift[:, :, None] + bend[..., :2]
        bold = 0.3 * (codes @ self.boldness)[..., None] + 0.2 * weight + 0.15 * bend[..., 2]
        points = torch.cat([xy, PLAIN_RADIUS * bold.exp()[..., None]], -1)
        return Skeletons(points, *links, plain, bend, warp)

    @torch.no_grad()
    def in_style(self, shapes: Tensor, code: Tensor | None = None) -> Skeletons:
        """With one `code` for every role, or else in the typical style."""
        return self.forward((self.typical if code is None else code).expand(*shapes.shape, -1), shapes)

    def save(self, path: Path) -> None:
        learned = {name: tensor.half() for name, tensor in self.named_parameters()}
        save_weights(path, KIND, VERSION, self.state_dict() | learned, asdict(self.size))

    @classmethod
    def load(cls, path: Path = SHIPPED) -> Self:
        network = restored(path, KIND, VERSION, lambda config, tensors: cls(Dimensions(**config), tensors))
        return network.requires_grad_(False)


def middles(points: Tensor, used: Tensor) -> Tensor:
    """[..., 1, d]: the mean of the used ones among points [..., n, d]."""
    shares = used / used.sum(-1, keepdim=True).clamp(min=1)
    return shares[..., None, :] @ points
