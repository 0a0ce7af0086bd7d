"""The adversaries. Each gives its own loss and the painter's, so that one step trains both."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import cross_entropy, l1_loss, leaky_relu, softplus

from hanbeol.engines.pixels.batches import COMPONENTS, Syllables, images
from hanbeol.engines.pixels.recipe import Recipe

GRADIENT_PENALTY = 10.0


class Critic(nn.Module):
    def __init__(self, recipe: Recipe, pictures: int) -> None:
        super().__init__()
        self.recipe = recipe
        widths = pairwise((pictures, *recipe.critic_widths))
        # No normalisation: the gradient penalty is on each sample alone, and the pen's weight is evidence.
        self.layers = nn.ModuleList(nn.Conv2d(inputs, outputs, 4, 2, 1) for inputs, outputs in widths)

    def features(self, pictures: Tensor) -> list[Tensor]:
        found = [2 * pictures - 1]
        for layer in self.layers:
            found.append(leaky_relu(layer(found[-1]), 0.2))
        return found[1:]

    def judged(self, painted: Tensor, truth: Syllables) -> tuple[Tensor, Syllables]:
        """The glyphs that the critic sees. As behind a tanh, it cannot move paper or solid ink.

        It would otherwise have the paper strewn with specks that spell out the font's name.
        """
        painted = painted[:, : self.recipe.judged]
        movable = torch.where((painted > 0) & (painted < 1), painted, painted.detach())
        return movable, truth.first(self.recipe.judged)

    def frozen(self) -> Callable[..., Any]:
        """The same network, through which gradients reach the painter and not the critic."""
        constants = {name: parameter.detach() for name, parameter in self.named_parameters()}
        return lambda *inputs: functional_call(self, constants, inputs)


class WassersteinCritic(Critic):
    """WGAN-GP (Gulrajani and others, 2017), told the style and the components by projection."""

    def __init__(self, recipe: Recipe, styles: int) -> None:
        super().__init__(recipe, 1)
        width = recipe.critic_widths[-1]
        self.realness = nn.Parameter(torch.randn(width))
        self.styles = nn.Parameter(torch.zeros(styles, width))
        self.components = nn.Parameter(torch.zeros(COMPONENTS, width))

    def forward(self, ink: Tensor, styles: Tensor, components: Tensor) -> tuple[Tensor, list[Tensor]]:
        features = self.features(images(ink))
        direction = self.realness + self.styles[styles, None] + self.components[components].sum(2)
        return (features[-1].mean((2, 3)) * direction.flatten(0, 1)).sum(1), features

    def losses(self, painted: Tensor, truth: Syllables, styles: Tensor) -> dict[str, Tensor]:
        painted, truth = self.judged(painted, truth)
        labels = styles, truth.components
        (real, real_features), (fake, _) = self(truth.ink, *labels), self(painted.detach(), *labels)
        between = truth.ink.lerp(painted.detach(), torch.rand_like(painted[..., :1, :1])).requires_grad_()
        (slope,) = torch.autograd.grad(self(between, *labels)[0].sum(), between, create_graph=True)
        penalty = (slope.flatten(2).norm(dim=2) - 1).square().mean()
        score, features = self.frozen()(painted, *labels)
        unlike = [l1_loss(own, true.detach()) for own, true in zip(features, real_features, strict=True)]
        return {
            "critic": fake.mean() - real.mean() + GRADIENT_PENALTY * penalty,
            "adversarial": self.recipe.adversarial * (real.detach() - score).mean(),
            "features": self.recipe.features * torch.stack(unlike).mean(),
        }


class PatchCritic(Critic):
    """A PatchGAN (Isola and others, 2017) that sees the content too. It also names the style."""

    def __init__(self, recipe: Recipe, styles: int) -> None:
        super().__init__(recipe, 2)
        self.realness = nn.Conv2d(recipe.critic_widths[-1], 1, 3, padding=1)
        self.naming = nn.Linear(recipe.critic_widths[-1], styles)

    def forward(self, ink: Tensor, content: Tensor) -> tuple[Tensor, Tensor]:
        features = self.features(images(ink, content))[-1]
        return self.realness(features), self.naming(features.mean((2, 3)))

    def losses(self, painted: Tensor, truth: Syllables, styles: Tensor) -> dict[str, Tensor]:
        painted, truth = self.judged(painted, truth)
        styles = styles.repeat_interleave(painted.shape[1])
        (real, real_style), (fake, _) = self(truth.ink, truth.content), self(painted.detach(), truth.content)
        score, style = self.frozen()(painted, truth.content)
        return {
            "critic": softplus(-real).mean() + softplus(fake).mean() + cross_entropy(real_style, styles),
            "adversarial": self.recipe.adversarial * softplus(-score).mean(),
            "style": self.recipe.classes * cross_entropy(style, styles),
        }
