"""Every measure, in the order in which it is shown."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    better: Literal["higher", "lower", ""]
    style: str
    """A format specification. One that ends in % is of a rate."""
    meaning: str

    @property
    def is_rate(self) -> bool:
        return self.style.endswith("%")

    def shown(self, value: float) -> str:
        return format(value, self.style)


PAIRED = (
    Measure("chamfer", "Chamfer", "lower", ".2f", "mean distance between the two outlines, in px"),
    Measure("pen", "Pen", "lower", ".2f", "how foreign ends, corners and edges look; 1 is the truth's own"),
    Measure("iou", "IoU", "higher", ".3f", "overlap of the ink"),
    Measure("ssim", "SSIM", "higher", ".3f", "structural similarity; even a blank page has much"),
    Measure("psnr", "PSNR", "higher", ".1f", "peak signal-to-noise ratio, in dB"),
    Measure("l1", "L1", "lower", ".4f", "mean absolute error of a pixel"),
    Measure("l2", "L2", "lower", ".4f", "mean squared error of a pixel"),
    Measure("heatmap", "Heatmap", "lower", ".4f", "mean of the error heatmap, which equals L1"),
    Measure("lpips", "LPIPS", "lower", ".3f", "perceptual distance, by VGG-16"),
    Measure("fid", "FID", "lower", ".1f", "distance between the two sets, by timm's Inception v3"),
    Measure(
        "axis", "Axis", "lower", ".2f", "how far the centre of mass lies to the side of the truth's, in px"
    ),
    Measure("spacing", "Spacing", "lower", ".2f", "difference in the mean gap between strokes, in px"),
    Measure(
        "tesseract_ratio", "Tesseract ratio", "higher", ".2f", "syllables read, for each read in the truth"
    ),
)
UNPAIRED = (
    Measure("ocr", "Legible", "higher", ".1%", "share that hanbeol's reader reads rightly"),
    Measure(
        "tesseract", "Tesseract", "higher", ".1%", "share of common syllables that it reads; low in any font"
    ),
    Measure("stroke_width", "Stroke width", "", ".2f", "mean width of the strokes, in px"),
    Measure("stroke_cv", "Stroke CV", "lower", ".3f", "standard deviation of stroke widths over their mean"),
    Measure(
        "stroke_drift",
        "Stroke drift",
        "lower",
        ".3f",
        "how far a glyph's stroke width strays from its peers', in px",
    ),
    Measure(
        "axis_drift", "Axis drift", "lower", ".2f", "how far its centre of mass strays from theirs, in px"
    ),
    Measure("stroke_errors", "Stroke errors", "lower", ".1%", "a stroke is lost or added"),
    Measure("component_errors", "Component errors", "lower", ".1%", "a jamo is wrong, missing or unreadable"),
    Measure("connection_errors", "Connection errors", "lower", ".1%", "strokes are broken or run together"),
    Measure("spacing_errors", "Spacing errors", "lower", ".1%", "a part is out of place"),
    Measure("errors", "Any error", "lower", ".1%", "the sum of those four"),
)
MEASURES = {measure.key: measure for measure in (*PAIRED, *UNPAIRED)}
