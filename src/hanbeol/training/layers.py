"""What the small convolutional networks share."""

from typing import cast

from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval


def layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def fold_normalisations(network: nn.Module) -> None:
    """End training, and fold each layer's normalisation into its convolution, which saves a pass."""
    for each in list(network.eval().modules()):
        if isinstance(each, nn.Sequential) and len(each) > 1 and isinstance(each[1], nn.BatchNorm2d):
            each[0], each[1] = fuse_conv_bn_eval(cast(nn.Conv2d, each[0]), each[1]), nn.Identity()


def halved(network: nn.Module) -> dict[str, Tensor]:
    """The network's tensors in half precision, for its weights file."""
    return {name: t.half() if t.is_floating_point() else t for name, t in network.state_dict().items()}
