"""How far skeletons are from ink, and from being letters. Training and fitting share these losses."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from hanbeol.engines.strokes.axis import SPACING
from hanbeol.engines.strokes.network import Links, Skeletons

FAR = 1e6
# When ink is matched to strokes, crossing at a right angle counts as this squared distance.
CROSSING = 30.0
# The share of the squared distance along a segment that counts when it is matched.
ALONG = 0.3
# Below this squared distance the loss is quadratic, and above it linear, so stray ink pulls little.
SOFT = 0.3
# The pull on an end towards the stroke that it usually joins. The ink cannot show it, as it is hidden
# there. It is too weak to draw the end across paper.
JOINT = 0.008
# The weight of the distance from the strokes back to the ink. More makes unsure strokes shorter.
BACK = 0.5
# A segment may shrink to this share of its plain length, so that no stroke vanishes.
SHORTEST = 0.4


def mean(values: Tensor, mask: Tensor) -> Tensor:
    """[batch]: for each character, over the places that `mask` keeps."""
    return (values * mask).flatten(1).sum(1) / mask.flatten(1).sum(1).clamp(min=1)


def bounds(xy: Tensor, used: Tensor) -> tuple[Tensor, Tensor]:
    """The lowest and the highest [batch, 2] of the used points [batch, ..., 2]."""
    xy, unused = xy.flatten(1, -2).mT, FAR * ~used.flatten(1)[:, None]
    return (xy + unused).amin(2), (xy - unused).amax(2)


def centred_on(skeletons: Skeletons, axis: Tensor) -> Tensor:
    """The points, moved from left to right to where their ink is centred."""
    low, high = bounds(skeletons.points[..., :1], skeletons.used)
    ink_centres = (axis[..., :1].amin(1) + axis[..., :1].amax(1)) / 2
    return skeletons.points + pad(ink_centres - (low + high) / 2, (0, 2))[:, None, None]


def misfit(points: Tensor, skeletons: Skeletons | Links, axis: Tensor) -> Tensor:
    """[batch]: the distance from the ink's axis to the strokes and back, and the error in radius."""
    gaps = _dot(skeletons.joints @ points, skeletons.across)
    points, used, joined = (
        points.flatten(1, 2),
        skeletons.used.flatten(1),
        pad(skeletons.joined, (0, 1)).flatten(1),
    )
    is_joint = (skeletons.joints.amax(2) > 0).flatten(1)
    ink, ink_turn, trust, weight = axis[..., :3], axis[..., 3:5], axis[..., 5], axis[..., 6]
    step = points.roll(-1, 1) - points
    segment, sample = _matches(
        points[..., :2] - 50, step[..., :2], used, joined, is_joint, ink[..., :2] - 50, ink_turn
    )

    start, step = torch.cat([points, step], -1).gather(1, segment[..., None].expand(-1, -1, 6)).chunk(2, -1)
    with torch.no_grad():
        share = _dot(ink - start, step) / _dot(step, step).clamp(min=1e-3)
    there = start + step * share.clamp(0, 1)[..., None] - ink

    nearest = axis.gather(1, sample[..., None].expand(-1, -1, axis.shape[-1]))
    back = points[..., :2] - nearest[..., :2]
    # A sample stands for a short piece of the axis, so a point beside that piece is on it.
    along = (_dot(back, back) + _dot(_doubled(back), nearest[..., 3:5])) / 2
    beside = (_dot(back, back) - along).relu() + (
        along.clamp(min=1e-4).sqrt() - 0.4 * SPACING
    ).relu().square()
    return (
        (weight * (_dot(there, there) + SOFT).sqrt()).mean(1)
        + BACK * mean((beside + SOFT).sqrt(), used)
        + 0.7 * mean((there[..., 2].square() + 0.02).sqrt(), trust)
        + JOINT * ((gaps.square() + SOFT).sqrt() - SOFT**0.5).sum((1, 2))
    )


def strain(skeletons: Skeletons) -> Tensor:
    """[batch]: how far the strokes are bent, kinked and shrunk from the plain letter."""
    points, used, joined, _, _, plain, bend, warp = skeletons
    stretch = bend.diff(dim=2)
    kink = stretch.diff(dim=2)
    step, plain_step = points.diff(dim=2), plain.diff(dim=2)
    shrunk = SHORTEST - ((_dot(step, step) + 0.1) / (_dot(plain_step, plain_step) + 0.1)).sqrt()
    return (
        0.002 * mean(bend.square().sum(-1), used)
        + 0.01 * mean(stretch.square().sum(-1), joined)
        + 0.02 * mean(kink.square().sum(-1), joined[..., 1:] & joined[..., :-1])
        + 20 * mean(shrunk.relu().square(), joined)
        + 0.2 * warp.square().flatten(1).mean(1)
    )


@torch.no_grad()
def _matches(
    xy: Tensor, step: Tensor, used: Tensor, joined: Tensor, is_joint: Tensor, ink: Tensor, ink_turn: Tensor
) -> tuple[Tensor, Tensor]:
    """The segment nearest to each sample, and the sample nearest to each point, minding direction.

    Both distances are quadratic in the sample, so each table of them is one matrix product.
    """
    turn = _doubled(step) / (_dot(step, step) + 1e-3)[..., None] * joined[..., None]
    one = torch.ones_like(ink[..., :1])
    terms = torch.cat([_dot(ink, ink)[..., None], _doubled(ink), ink, ink_turn, one], -1)

    def form(centre: Tensor, along: float, turn: Tensor, valid: Tensor) -> Tensor:
        round_, oval = (1 + along) / 2, (along - 1) / 2 * turn
        (x, y), (c, s) = centre.unbind(-1), oval.unbind(-1)
        pulled = torch.stack([round_ * x + c * x + s * y, round_ * y - c * y + s * x], -1)
        constant = _dot(pulled, centre) + CROSSING + FAR * ~valid
        rows = [
            torch.full_like(x, round_)[..., None],
            oval,
            -2 * pulled,
            -CROSSING / 2 * turn,
            constant[..., None],
        ]
        return torch.cat(rows, -1)

    arriving = turn.roll(1, 1)
    point_turn = (turn + arriving) / (joined.float() + joined.roll(1, 1)).clamp(min=1)[..., None]
    segments, points = (
        form(xy + step / 2, ALONG, turn, joined),
        form(xy, 1, point_turn * ~is_joint[..., None], used),
    )
    return _argmin(terms @ segments.mT), _argmin(points @ terms.mT)


def _argmin(positive: Tensor) -> Tensor:
    """Over the last dimension, of at most 128, overwriting the input.

    Positive floats sort as their bits do, so the index rides in the lowest bits through `amin`,
    which is vectorised and several times faster than `argmin`.
    """
    index = torch.arange(positive.shape[-1], dtype=torch.int32, device=positive.device)
    return positive.view(torch.int32).bitwise_and_(-128).bitwise_or_(index).amin(-1).bitwise_and_(127).long()


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def _doubled(xy: Tensor) -> Tensor:
    """Each vector squared as a complex number."""
    x, y = xy[..., 0], xy[..., 1]
    return torch.stack([x * x - y * y, 2 * x * y], -1)
