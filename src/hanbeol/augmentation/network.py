"""CharGAN's networks: a generator, an inducer and a patch critic for each scale of a pyramid.

Pictures are shades [n, 1, height, width], with paper at 0 and ink at 1. Lists run from coarse to fine.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, pad

from hanbeol.augmentation.presets import Dimensions

SLOPE = 0.2
LATENT_CHANNELS, COMPONENTS = 3, 8
# The range of the paper's dynamic factor, which weighs a component's noise against its mean.
LEAST_DYNAMIC, MOST_DYNAMIC = 0.4, 1.0
# A pyramid spans at least this ratio, even if its picture is no larger than its coarsest scale should be.
LEAST_REDUCTION = 2
# With no guide, the first scale's latent sets the layout. As in SinGAN, the later ones are only this strong.
LATER_LATENTS = 0.1
# The inducer halves its picture twice.
INDUCER_STRIDE = 4

Shape = tuple[int, int]


def shapes_of(shape: Sequence[int], dimensions: Dimensions) -> list[Shape]:
    """The height and width at each scale."""
    last = dimensions.scales - 1
    reduction = max(min(shape) / dimensions.coarsest, LEAST_REDUCTION) if dimensions.coarsest else 2**last
    zooms = (reduction ** (scale / last - 1) for scale in range(dimensions.scales))
    return [(max(round(shape[0] * zoom), 2), max(round(shape[1] * zoom), 2)) for zoom in zooms]


def resized(pictures: Tensor, shape: Sequence[int]) -> Tensor:
    if pictures.shape[2:] == tuple(shape):
        return pictures
    return interpolate(pictures, tuple(shape), mode="bilinear", antialias=shape[0] < pictures.shape[2])


def pyramid(pictures: Tensor, dimensions: Dimensions) -> list[Tensor]:
    return [resized(pictures, shape) for shape in shapes_of(pictures.shape[2:], dimensions)]


def _activation(width: int, dimensions: Dimensions) -> list[nn.Module]:
    normalisation = [nn.GroupNorm(width, width)] if dimensions.is_normalised else []
    return [*normalisation, nn.LeakyReLU(SLOPE, inplace=True)]


def five_layers(inputs: int, dimensions: Dimensions) -> nn.Sequential:
    """The body of a generator and of a critic. Each pixel that it gives has seen a patch of 11 by 11."""
    layers: list[nn.Module] = []
    for before, after in pairwise((inputs, *4 * [dimensions.width])):
        layers += [nn.Conv2d(before, after, 3, padding=1), *_activation(after, dimensions)]
    return nn.Sequential(*layers, nn.Conv2d(dimensions.width, 1, 3, padding=1))


class Mixture(nn.Module):
    """Gaussians of equal weight, whose means and deviations are learned by reparameterisation."""

    def __init__(self) -> None:
        super().__init__()
        self.means = nn.Parameter(torch.empty(COMPONENTS, LATENT_CHANNELS, 1, 1))
        self.deviations = nn.Parameter(torch.ones(COMPONENTS, LATENT_CHANNELS, 1, 1))

    def forward(self, noise: Tensor, random: torch.Generator) -> Tensor:
        chosen = torch.randint(COMPONENTS, (len(noise),), generator=random).to(noise.device)
        dynamic = torch.empty(len(noise), 1, 1, 1).uniform_(LEAST_DYNAMIC, MOST_DYNAMIC, generator=random)
        return self.means[chosen].lerp(self.deviations[chosen] * noise, dynamic.to(noise.device))


class Inducer(nn.Module):
    """From a guide, which is the source in another shape, to a weight and a bias for the generator's flow."""

    def __init__(self, dimensions: Dimensions) -> None:
        super().__init__()
        width = dimensions.width
        self.layers = nn.Sequential(
            nn.Conv2d(1, 2 * width, 2 * INDUCER_STRIDE, INDUCER_STRIDE, INDUCER_STRIDE // 2),
            *_activation(2 * width, dimensions),
            nn.ConvTranspose2d(2 * width, width, 4, 2, 1),
            *_activation(width, dimensions),
            nn.ConvTranspose2d(width, 2, 4, 2, 1),
        )

    def forward(self, guide: Tensor, coarser: Tensor) -> tuple[Tensor, Tensor]:
        height, width = guide.shape[2:]
        whole = pad(guide, (0, -width % INDUCER_STRIDE, 0, -height % INDUCER_STRIDE))
        weight, bias = self.layers(whole)[..., :height, :width].split(1, 1)
        # The bias starts as what this scale adds to the guide, so no step is spent on learning to copy it.
        return 1 + weight, bias + guide - coarser


class Stage(nn.Module):
    """The generator of one scale."""

    def __init__(self, dimensions: Dimensions) -> None:
        super().__init__()
        self.mixture, self.inducer = Mixture(), Inducer(dimensions)
        self.layers = five_layers(1 + LATENT_CHANNELS, dimensions)

    def forward(self, flow: Tensor, latent: Tensor, guides: tuple[Tensor, Tensor] | None) -> Tensor:
        if guides:
            weight, bias = self.inducer(*guides)
            flow, latent = weight * flow + bias, weight * latent
        both = torch.cat([flow, latent], 1).contiguous(memory_format=torch.channels_last)
        return flow + self.layers(both)


class Generator(nn.Module):
    def __init__(self, dimensions: Dimensions) -> None:
        super().__init__()
        self.dimensions = dimensions
        self.stages = nn.ModuleList(Stage(dimensions) for _ in range(dimensions.scales))

    def latents(
        self, count: int, shapes: Sequence[Shape], has_mixture: bool, random: torch.Generator
    ) -> list[Tensor]:
        """They are drawn on the CPU, so that a seed means the same on any device."""
        device, found = next(self.parameters()).device, []
        for stage, shape in zip(self.stages, shapes, strict=False):
            noise = torch.randn(count, LATENT_CHANNELS, *shape, generator=random).to(device)
            found.append(stage.get_submodule("mixture")(noise, random) if has_mixture else noise)
        return found

    def forward(self, latents: Sequence[Tensor], guides: Sequence[Tensor] | None) -> list[Tensor]:
        """The picture at each scale for which there is a latent. Without guides, the inducer is off."""
        flow = coarser = torch.zeros_like(latents[0][:, :1])
        drawn = []
        for scale, (stage, latent) in enumerate(zip(self.stages, latents, strict=False)):
            shape = latent.shape[2:]
            if guides:
                flow = stage(resized(flow, shape), latent, (guides[scale], resized(coarser, shape)))
                coarser = guides[scale]
            else:
                flow = stage(resized(flow, shape), LATER_LATENTS * latent if scale else latent, None)
            drawn.append(flow)
        return drawn


class CharGan(nn.Module):
    def __init__(self, dimensions: Dimensions, random: torch.Generator) -> None:
        super().__init__()
        self.dimensions = dimensions
        with torch.random.fork_rng(devices=[]):
            self.generator = Generator(dimensions)
            self.critics = nn.ModuleList(five_layers(1, dimensions) for _ in range(dimensions.scales))
        for module in self.modules():
            _initialise(module, random)
        self.to(memory_format=torch.channels_last)


@torch.no_grad()
def _initialise(module: nn.Module, random: torch.Generator) -> None:
    if isinstance(module, Mixture):
        module.means.uniform_(-1, 1, generator=random)
    if isinstance(module, nn.Sequential):
        *hidden, last = (each for each in module if isinstance(each, nn.Conv2d | nn.ConvTranspose2d))
        for layer in *hidden, last:
            nn.init.kaiming_normal_(layer.weight, SLOPE, generator=random)
            layer.get_parameter("bias").zero_()
        # A new generator then draws little more than its guide.
        last.weight.normal_(0, 0.002, generator=random)
