"""LPIPS and FID's features against the lpips package and torchvision, with the real weights.

The first run downloads 650 MB.
"""

import numpy as np
import pytest
import torch
from specimens import GOTHIC, MYEONGJO

import hanbeol
from hanbeol.evaluation import neural
from hanbeol.evaluation.backbones import backbone
from hanbeol.evaluation.frechet import frechet_distance
from hanbeol.evaluation.sources import open_source

pytestmark = pytest.mark.filterwarnings("ignore:.*deprecated:UserWarning")
pytest.importorskip("timm", reason="these need the neural extra")

CHARS = "봄날"


@pytest.fixture(scope="module")
def pages():
    return [255 - open_source(font).cells(CHARS) for font in (MYEONGJO, GOTHIC)]


@pytest.fixture(scope="module")
def published():
    import lpips

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lpips.pretrained_networks.tv, "vgg16", lambda pretrained: backbone(neural.VGG))
        return lpips.LPIPS(net="vgg", verbose=False).requires_grad_(False)


def tensor(pictures):
    pictures = pictures if pictures.ndim == 4 else np.stack([pictures] * 3, -1)
    return torch.from_numpy(pictures).permute(0, 3, 1, 2) / 255


def test_lpips_is_the_published_one_in_colour_and_at_any_size(published):
    a, b = np.random.default_rng(0).integers(0, 256, (2, 5, 20, 32, 3), np.uint8)
    expected = published(tensor(a), tensor(b), normalize=True).flatten().numpy()
    assert neural.lpips(a, b) == pytest.approx(expected, rel=1e-4)
    assert neural.lpips(a / 255, a) == pytest.approx(0, abs=1e-9)


def test_evaluate_gives_the_published_lpips_and_the_fid_of_torchvisions_features(published, pages):
    from torchvision.models import inception_v3

    with torch.device("meta"):
        other = inception_v3(transform_input=True, init_weights=False, aux_logits=False)
    other.load_state_dict(backbone(neural.INCEPTION).state_dict(), assign=True)
    other.fc = torch.nn.Identity()
    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    with torch.inference_mode():
        large = [torch.nn.functional.interpolate(tensor(page), 299, mode="bilinear") for page in pages]
        features = [other.eval()((batch - mean) / std).numpy() for batch in large]

    found = hanbeol.evaluate(MYEONGJO, truth=GOTHIC, only=CHARS, tesseract=False).as_dict()
    assert found["fid"] == pytest.approx(frechet_distance(*features), rel=1e-3)
    for figures, made in (found, pages[0]), (found["baselines"]["blank"], np.full_like(pages[0], 255)):
        expected = published(tensor(made), tensor(pages[1]), normalize=True).mean().item()
        assert figures["lpips"] == pytest.approx(expected, rel=1e-4)
    assert found["baselines"]["gothic"]["fid"] < found["baselines"]["blank"]["fid"]
    assert "too small for FID" in found["warnings"][0]
    assert "TensorFlow" in found["notes"][0]


def test_a_cached_network_loads_with_no_connection_and_no_pickle(monkeypatch):
    backbone(neural.INCEPTION)
    monkeypatch.setattr("socket.socket", None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    monkeypatch.setattr("torch.load", None)
    assert backbone.__wrapped__(neural.INCEPTION).num_features == 2048
