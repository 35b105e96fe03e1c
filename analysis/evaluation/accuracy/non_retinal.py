"""Pictures that are no retina, some dressed up as one. Training uses none of them."""

from collections.abc import Iterator

import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageDraw, ImageOps
from sklearn.datasets import load_sample_images

from analysis.evaluation.accuracy.alterations import encoded

_SIZE = (900, 900)


def non_retinal_files() -> dict[str, bytes]:
    """Each subject as it is, seen through a round mask, and also in a retina's colours."""
    circle = Image.new("1", _SIZE)
    ImageDraw.Draw(circle).ellipse((15, 15, 885, 885), fill=1)
    black = Image.new("RGB", _SIZE)
    files = {}
    for name, subject in _subjects():
        plain = ImageOps.fit(subject.convert("RGB"), _SIZE)
        orange = ImageOps.colorize(plain.convert("L"), "#5a1808", "#f8b060", "#c0582a")
        files[name] = encoded(plain, 92)
        files[f"{name}, round"] = encoded(Image.composite(plain, black, circle), 92)
        files[f"{name}, round and orange"] = encoded(Image.composite(orange, black, circle), 92)
    return files


def _subjects() -> Iterator[tuple[str, Image.Image]]:
    temple, flower = map(Image.fromarray, load_sample_images().images)
    yield "temple", temple
    yield "trees", temple.crop((330, 200, 640, 427))
    yield "flower", flower
    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as portrait:
        yield "portrait", portrait
        yield "face", portrait.crop((170, 130, 360, 320))
    random = np.random.default_rng(0)
    for name, side in (("clouds", 9), ("grain", 120), ("noise", 900)):
        yield name, Image.fromarray(random.integers(256, size=(side, side, 3), dtype=np.uint8))
    yield "blank", Image.new("RGB", _SIZE, "white")
    yield "gradient", ImageOps.invert(Image.radial_gradient("L"))
    yield "fractal", Image.effect_mandelbrot(_SIZE, (-0.8, 0.05, -0.7, 0.15), 200)
    page = Image.new("RGB", _SIZE, "ivory")
    ImageDraw.Draw(page).text((40, 30), "Consent to photography, page 1\n" * 14, 0, font_size=54)
    yield "document", page
