"""WGAN-GP with a reconstruction loss. One backward pass trains both sides."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import avg_pool2d, max_pool2d, pad, relu

from hanbeol.augmentation.network import CharGan, pyramid, shapes_of

# SinGAN's weight for the reconstruction. The paper gives none of its own.
RECONSTRUCTION, GRADIENT_PENALTY = 10.0, 1.0
# An error counts this many times more in a hairline or a narrow gap, where it would break or join strokes.
NARROW = 6.0
SPREADING, SHARPENING = 25.0, 8.0
# A slope of the shade, for each pixel, up to which it is a texture's and no edge.
GENTLE = 0.08


class Batch(NamedTuple):
    real: Tensor
    """What the critics take for true."""
    guides: Tensor
    wanted: Tensor
    """What each guide should be drawn as."""


def guided_losses(
    gan: CharGan, batch: Batch, scales: range, spread: float, has_mixture: bool, random: torch.Generator
) -> dict[str, Tensor]:
    """Held to the guides, at these scales. Where a spread is asked for, each guide is drawn twice."""
    copies = 2 if spread else 1
    real, guides, wanted = (pyramid(each, gan.dimensions)[: scales.stop] for each in batch)
    shapes = shapes_of(batch.guides.shape[2:], gan.dimensions)[: scales.stop]
    latents = gan.generator.latents(copies * len(batch.guides), shapes, has_mixture, random)
    drawn = gan.generator(latents, [each.repeat(copies, 1, 1, 1) for each in guides])
    terms = _adversarial(gan, real, drawn, scales, random)
    finest = wanted[-1].repeat(copies, 1, 1, 1)
    errors = [_reconstruction(drawn[scale], wanted[scale].repeat(copies, 1, 1, 1)) for scale in scales[:-1]]
    terms["reconstruction"] = sum(errors, _reconstruction(drawn[-1], finest, NARROW if spread else 0))
    if spread:
        terms["sameness"] = _sameness(drawn[-1], wanted[-1], spread)
    return terms


def anchored_losses(
    gan: CharGan,
    real: Tensor,
    guide: Tensor | None,
    anchor: Tensor,
    scales: range,
    has_mixture: bool,
    random: torch.Generator,
) -> dict[str, Tensor]:
    """As in SinGAN: the latent `anchor` at the coarsest scale, with none after it, must draw the source.

    With the inducer, the anchor has the source for its guide. Only the critics judge what `guide` gives.
    """
    reals = pyramid(real, gan.dimensions)[: scales.stop]
    shapes = shapes_of(real.shape[2:], gan.dimensions)[: scales.stop]
    first, *later = gan.generator.latents(1, shapes, has_mixture, random)
    latents = [torch.cat([first, anchor]), *(torch.cat([each, torch.zeros_like(each)]) for each in later)]
    guides = None if guide is None else pyramid(torch.cat([guide, real]), gan.dimensions)
    drawn = gan.generator(latents, guides)
    terms = _adversarial(gan, reals, [each[:1] for each in drawn], scales, random)
    errors = [_reconstruction(drawn[scale][1:], reals[scale]) for scale in scales]
    return terms | {"reconstruction": torch.stack(errors).sum()}


def _adversarial(
    gan: CharGan, real: list[Tensor], drawn: list[Tensor], scales: range, random: torch.Generator
) -> dict[str, Tensor]:
    terms = torch.stack([_wasserstein(gan.critics[at], real[at], drawn[at], random) for at in scales])
    return dict(zip(("critic", "adversarial"), terms.sum(0), strict=True))


def _wasserstein(critic: nn.Module, real: Tensor, fake: Tensor, random: torch.Generator) -> Tensor:
    """The critic's loss, on as many fakes as there are real pictures, and the generator's, on all."""
    judged = fake[: len(real)].detach()
    of_real, of_fake = critic(torch.cat([real, judged])).chunk(2)
    shares = torch.rand(len(real), 1, 1, 1, generator=random).to(real.device)
    between = real.lerp(judged, shares).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    # For each pixel, so that the balance of the losses does not depend on the picture's size.
    steepness = (slope.square().mean((1, 2, 3)) + 1e-12).sqrt()
    constants = {name: parameter.detach() for name, parameter in critic.named_parameters()}
    of_critic = of_fake.mean() - of_real.mean() + GRADIENT_PENALTY * (steepness - 1).square().mean()
    return torch.stack([of_critic, of_real.detach().mean() - functional_call(critic, constants, fake).mean()])


def _reconstruction(drawn: Tensor, wanted: Tensor, narrow: float = 0) -> Tensor:
    """The mean squared error."""
    errors = (drawn - wanted).square()
    if narrow:
        closed, opened = -_swollen(-_swollen(wanted)), _swollen(-_swollen(-wanted))
        errors = errors * (1 + narrow * (closed - opened))
    return RECONSTRUCTION * errors.mean()


def _sameness(drawn: Tensor, wanted: Tensor, spread: float) -> Tensor:
    """By how much the two halves of a batch, drawn from the same guides, put their edges too close together.

    A generator that has a guide would otherwise learn to ignore its latent. Only edges count, only
    changes between ink and paper, and only those that neighbours share, so noise and haze earn nothing.
    """
    smooth = pad(_blurred(wanted), (1, 1, 1, 1), "replicate")
    edges = torch.hypot(*(slope[..., 1:-1, 1:-1] for slope in torch.gradient(smooth, dim=(2, 3))))
    edges = relu(edges - GENTLE)
    first, second = torch.sigmoid(SHARPENING * (drawn - 0.5)).chunk(2)
    apart = (_blurred(first - second).abs() * edges).mean((1, 2, 3))
    return SPREADING * relu(spread * (edges * (edges + GENTLE)).mean((1, 2, 3)) - apart).mean()


def _swollen(pictures: Tensor) -> Tensor:
    return max_pool2d(pictures, 3, 1, 1)


def _blurred(pictures: Tensor) -> Tensor:
    return avg_pool2d(pictures, 3, 1, 1, count_include_pad=False)
