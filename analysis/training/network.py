"""The network: one encoder shared by lesions, vessels, landmarks, grade and quality."""

from collections.abc import Sequence
from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from analysis.learned.layout import FINDINGS, GRADES, LANDMARKS
from analysis.result import LESION_KINDS

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

DECODED = (*LESION_KINDS, "optic_disc")
"""The maps that are learnt along with the grade. Vessels, old and new, are learnt afterwards."""

_BACKBONE = "tf_efficientnetv2_b0.in1k"
_LESION_PHASES = 4 * len(LESION_KINDS)


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16)


class Logits(NamedTuple):
    maps: Tensor
    """At half size: each of `DECODED`, as the four phases of `pixel_shuffle`."""
    landmarks: Tensor
    findings: Tensor
    textures: list[Tensor]
    """As from `Network.textures`."""


class RemoveCamera(nn.Module):
    """Contrast against the local background, at one overall strength.

    This takes out the camera's colour, vignetting and haze, so that the grade cannot depend on
    them. What was taken out is returned too, since quality does depend on it.
    """

    OFFSET = 16.0  # grey levels; keeps a nearly empty blue channel from becoming pure noise

    def __init__(self) -> None:
        super().__init__()
        bell = torch.exp(-0.5 * (torch.arange(-6, 7) / 2.2) ** 2)
        self.bell: Tensor
        self.register_buffer("bell", (bell / bell.sum()).repeat(4, 1, 1, 1), persistent=False)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """(N, 3, H, W) grey levels to the contrast image and a (N, 4, H/16, W/16) appearance."""
        lit = (pixels[:, :1] + pixels[:, 1:2] - 4).clamp(0, 1)
        lifted = (pixels + self.OFFSET) * lit
        quarter, quarter_lit = functional.avg_pool2d(lifted, 4), functional.avg_pool2d(lit, 4)
        coarse = functional.avg_pool2d(torch.cat([quarter, quarter_lit], 1), 4)
        smooth = functional.conv2d(coarse, self.bell, padding=(0, 6), groups=4)
        smooth = functional.conv2d(smooth, self.bell.transpose(2, 3), padding=(6, 0), groups=4)
        gain = (smooth[:, 3:] + 1e-4) / (smooth[:, :3] + 1e-2)
        green = quarter[:, 1:2] * _enlarge(gain[:, 1:2], 4) - quarter_lit
        spread = green.abs().clamp(max=0.15).mean((2, 3), keepdim=True)
        strength = 0.6 / (spread / (quarter_lit.mean((2, 3), keepdim=True) + 1e-3) + 0.01)
        contrast = lifted * _enlarge(gain * strength, 16) - lit * strength
        appearance = torch.cat([coarse[:, :3] / 64, coarse[:, 3:] * strength / 16], 1)
        return contrast.clamp(-8, 8), appearance


class Decoder(nn.Module):
    """The rising half of a light U-Net."""

    def __init__(self, channels: Sequence[int], widths: Sequence[int]) -> None:
        super().__init__()
        self.lateral = nn.ModuleList(map(_project, channels, widths))
        self.narrow = nn.ModuleList(map(_project, widths[1:], widths))
        self.merge = nn.ModuleList(map(_block, widths, widths))

    def forward(self, features: Sequence[Tensor]) -> list[Tensor]:
        """Both lists run from the finest features to the coarsest."""
        decoded = [self.merge[-1](self.lateral[-1](features[-1]))]
        for level in reversed(range(len(features) - 1)):
            above = functional.interpolate(self.narrow[level](decoded[0]), scale_factor=2.0)
            joined = functional.relu(self.lateral[level](features[level]) + above)
            decoded.insert(0, self.merge[level](joined))
        return decoded


class Tracer(nn.Module):
    """Vessels from textures. It sees only a neighbourhood, so it can learn from small tiles."""

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.eighth = nn.Sequential(_block(channels[1], 48, stride=2), _block(48, 48))
        self.sixteenth = nn.Sequential(_block(48, 64, stride=2), _block(64, 64))
        self.decoder = Decoder([*channels, 48, 64], [16, 32, 48, 64])
        self.phases = nn.Conv2d(16, 4, 3, padding=1)

    def forward(self, half: Tensor, quarter: Tensor) -> Tensor:
        eighth = self.eighth(quarter)
        return self.phases(self.decoder([half, quarter, eighth, self.sixteenth(eighth)])[0])


class Network(nn.Module):
    """A timm encoder, a light U-Net decoder, and heads that read the decoder's own lesion maps."""

    def __init__(self, *, pretrained: bool = False) -> None:
        super().__init__()
        self.remove_camera = RemoveCamera()
        self.encoder = timm.create_model(  # symmetric padding exports without separate Pad nodes
            _BACKBONE, pretrained=pretrained, features_only=True, drop_path_rate=0.1, pad_type=""
        )
        channels = list(self.encoder.feature_info.channels())
        widths = [16, 32, 48, 96, 128]
        self.decoder = Decoder(channels, widths)
        self.maps = nn.Conv2d(widths[0], 4 * len(DECODED), 1)
        self.tracer = Tracer(channels[:2])
        self.tangles = nn.Sequential(
            _block(channels[1], 48, stride=2),
            _block(48, 48),
            _block(48, 64, stride=2),
            _block(64, 64),
            nn.Conv2d(64, 1, 1),
        )
        self.landmarks = nn.Sequential(
            _block(widths[3], 32), nn.Conv2d(32, len(LANDMARKS), 3, padding=1)
        )
        self.signs = nn.Sequential(
            _project(channels[-1] + 2 * len(LESION_KINDS), 256), nn.ReLU(), _block(256, 256, size=1)
        )
        self.attention = nn.Conv2d(256, 1, 1)
        self.grades = nn.Sequential(nn.Dropout(0.2), nn.Linear(3 * 256, len(GRADES)))
        self.look = nn.Sequential(_block(4, 16, stride=2), _block(16, 32, stride=2), _block(32, 64))
        self.whole = _block(channels[-1], 192, size=1)
        self.picture = nn.Sequential(
            nn.Linear(192 + 2 * 64, 128), nn.ReLU(), nn.Linear(128, len(FINDINGS) - len(GRADES))
        )
        for rare in (self.maps, self.tangles[-1], self.landmarks[-1]):
            nn.init.constant_(rare.bias, -5.0)

    def settle(self) -> None:
        """Stop the encoder's first layers from learning. They change least and cost most."""
        for layers in (self.encoder.conv_stem, self.encoder.bn1, self.encoder.blocks[:2]):
            layers.eval().requires_grad_(False)

    def forward(self, pixels: Tensor) -> Logits:
        """`pixels` is (N, H, W, 3) uint8 RGB, black outside the field, sides divisible by 32."""
        contrast, appearance = self._without_camera(pixels)
        features = self.encoder(contrast)
        decoded = self.decoder(features)
        maps = self.maps(decoded[0])
        grades = self._grade(features[-1], maps[:, :_LESION_PHASES].detach())
        look = self.look(appearance)
        summary = [self.whole(features[-1]).mean((2, 3)), look.mean((2, 3)), look.amax((2, 3))]
        findings = torch.cat([grades, self.picture(torch.cat(summary, 1))], 1)
        return Logits(maps, self.landmarks(decoded[3]), findings, features[:2])

    def textures(self, pixels: Tensor) -> list[Tensor]:
        """The features of the layers that settle, at a half and a quarter size."""
        contrast, _ = self._without_camera(pixels)
        half = self.encoder.blocks[0](self.encoder.bn1(self.encoder.conv_stem(contrast)))
        return [half, self.encoder.blocks[1](half)]

    def _without_camera(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(pixels.device.type, enabled=False):
            contrast, appearance = self.remove_camera(pixels.permute(0, 3, 1, 2).float())
        return contrast.contiguous(memory_format=torch.channels_last), appearance

    def _grade(self, deepest: Tensor, lesions: Tensor) -> Tensor:
        """One lesion anywhere decides grades 1 and 2, so pool by maximum as well as by mean."""
        peaks = functional.max_pool2d(lesions, 4).sigmoid()
        evidence = [functional.max_pool2d(peaks, 4), functional.avg_pool2d(peaks, 4).sqrt()]
        by_kind = [each.unflatten(1, (len(LESION_KINDS), 4)).mean(2) for each in evidence]
        signs = self.signs(torch.cat([deepest, *(8 * each for each in by_kind)], 1))
        weights = self.attention(signs).flatten(2).softmax(2)
        cells = signs.flatten(2)
        pooled = [cells.mean(2), (cells * weights).sum(2), cells.amax(2) / 4]
        return self.grades(torch.cat(pooled, 1))


class Deployed(nn.Module):
    """The network with its outputs as `analysis.learned.layout.Outputs` describes them."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits = self.network(pixels)
        lesions, disc = _levels(logits.maps).split(_LESION_PHASES, 1)
        vessels = _levels(self.network.tracer(*logits.textures))
        traced = functional.pixel_shuffle(torch.cat([lesions, vessels, disc], 1), 2)
        tangles = _levels(_enlarge(self.network.tangles(logits.textures[1]), 16))
        return torch.cat([traced, tangles], 1), logits.landmarks.sigmoid(), logits.findings


def _levels(logits: Tensor) -> Tensor:
    return (logits.sigmoid() * 255 + 0.5).to(torch.uint8)


def _block(inputs: int, outputs: int, *, stride: int = 1, size: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _project(inputs: int, outputs: int) -> nn.Sequential:
    return _block(inputs, outputs, size=1)[:2]


def _enlarge(image: Tensor, factor: float) -> Tensor:
    return functional.interpolate(image, scale_factor=float(factor), mode="bilinear")
