"""Windows makes a copy its full size first, so one that stalls ends in zeros.

So does an uncompressed photograph with a black border. But a border is matched by one at the other
end, or else the round retina tapers into it; a stalled copy stops dead in the middle of the retina.
"""

from pathlib import Path

_GAP_BYTES = 65_536
_BANDS = 200  # that the file is cut into: some rows of pixels each
_LIT = 0.2  # of a band's bytes are not zero; the last band of a round retina has about half that
_UNEVEN = 4  # bands by which two borders may differ
_MARK_THEIR_OWN_END = (b"\xff\xd8\xff", b"\x89PNG", b"PK")  # JPEG, PNG and ZIP


def ends_in_a_gap(path: Path, size: int) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, size - _GAP_BYTES))
        return not any(file.read(_GAP_BYTES))


def stops_dead(path: Path, size: int) -> bool:
    """Whether zeros cut the picture short."""
    length = size // _BANDS + 1
    with path.open("rb") as file:
        if file.read(4).startswith(_MARK_THEIR_OWN_END):
            return False
        file.seek(0)
        shares = [1 - band.count(0) / len(band) for band in iter(lambda: file.read(length), b"")]
    lit = [number for number, share in enumerate(shares) if share > _LIT]
    if not lit:
        return not any(shares[1:])
    border_before, border_after = lit[0], len(shares) - 1 - lit[-1]
    return border_after > border_before + _UNEVEN and not any(shares[lit[-1] + 2 :])
