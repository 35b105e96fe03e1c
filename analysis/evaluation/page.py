"""Pieces of a report that is one HTML file, loads nothing else and prints well.

Every function escapes the text it is given and returns HTML.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from io import BytesIO

from matplotlib.figure import Figure

from analysis.evaluation.metrics import Estimate

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2733; background: #fff; margin: 0 }
main { max-width: 66rem; margin: 0 auto; padding: 1.5rem }
h1 { font-size: 1.6rem } h2 { font-size: 1.2rem; margin-top: 2.2rem } p { max-width: 48rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #d5dce3; text-align: right }
th:first-child { text-align: left; padding-left: 0 } tbody th { font-weight: normal }
thead th { border-bottom: 2px solid #1b2733; vertical-align: bottom }
img { max-width: 100% } figure { margin: 0; break-inside: avoid } figcaption { font-size: .85rem }
.sheet { display: grid; grid-template-columns: repeat(auto-fill, minmax(20rem, 1fr)); gap: 1rem }
"""


def document(title: str, parts: Iterable[str]) -> str:
    """A whole page from parts that are already HTML."""
    body = "\n".join(parts)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>\n"
        f"<body><main><h1>{escape(title)}</h1>\n{body}\n</main></body></html>\n"
    )


def heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first cell of each row is that row's heading."""
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
    body = "\n".join(
        f'<tr><th scope="row">{escape(str(first))}</th>'
        + "".join(f"<td>{escape(str(cell))}</td>" for cell in rest)
        + "</tr>"
        for first, *rest in rows
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"


def picture(figure: Figure, description: str) -> str:
    """A plot, embedded at twice its shown size so that it stays sharp."""
    stream = BytesIO()
    figure.savefig(stream, format="png", dpi=2 * figure.dpi)
    data, width = b64encode(stream.getvalue()).decode(), round(figure.bbox.width)
    return f'<img alt="{escape(description)}" width="{width}" src="data:image/png;base64,{data}">'


def contact_sheet(pictures: Iterable[tuple[bytes, str]]) -> str:
    """A grid of JPEG files, each with its caption."""
    figures = "".join(
        f'<figure><img alt="" src="data:image/jpeg;base64,{b64encode(jpeg).decode()}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
        for jpeg, caption in pictures
    )
    return f'<div class="sheet">{figures}</div>'


def area(estimate: Estimate | None) -> str:
    """Such as "0.912 (0.861–0.945)", as plain text."""
    return f"{estimate.value:.3f} ({estimate.low:.3f}–{estimate.high:.3f})" if estimate else "–"


def rate(estimate: Estimate | None) -> str:
    """Such as "80.0% (58.4–91.9), 16/20", as plain text."""
    if estimate is None:
        return "–"
    interval = f"{100 * estimate.low:.1f}–{100 * estimate.high:.1f}"
    return f"{estimate.value:.1%} ({interval}), {estimate.count}/{estimate.total}"
