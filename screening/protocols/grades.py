"""From the signs in one eye to its grade, on the international scale (ICDR) and the NHS one."""

from dataclasses import dataclass

from screening.protocols.findings import Eye, Sign, View
from screening.protocols.rules import Scheme

NHS_LEVELS = ("R0", "R1", "R2L", "R3S", "R2H", "R3A")  # by urgency

# The least grade that each sign implies.
LEVELS: dict[Sign, tuple[int, str]] = {
    Sign.MICROANEURYSMS: (1, "R1"),
    Sign.HAEMORRHAGES: (2, "R1"),
    Sign.EXUDATES: (2, "R1"),
    Sign.COTTON_WOOL: (2, "R0"),
    Sign.VENOUS_LOOP: (2, "R1"),
    Sign.BLOTS: (2, "R2L"),
    Sign.HAEMORRHAGES_SOME_QUADRANTS: (2, "R2L"),
    Sign.BEADING_ONE: (2, "R2L"),
    Sign.MILD_IRMA: (2, "R2L"),
    Sign.HAEMORRHAGES_ALL_QUADRANTS: (3, "R2H"),
    Sign.BEADING_SEVERAL: (3, "R2H"),
    Sign.PROMINENT_IRMA: (3, "R2H"),
    Sign.NEW_VESSELS_DISC: (4, "R3A"),
    Sign.NEW_VESSELS_ELSEWHERE: (4, "R3A"),
    Sign.VITREOUS_HAEMORRHAGE: (4, "R3A"),
    Sign.FIBROSIS: (4, "R3A"),
    Sign.EXUDATE_NEAR_FOVEA: (2, "R1"),
    Sign.MACULAR_EXUDATES: (2, "R1"),
    Sign.RED_LESION_NEAR_FOVEA: (1, "R1"),
    Sign.LASER: (0, "R0"),
    Sign.STABLE_TREATED: (4, "R3S"),
}
OEDEMA_SIGNS = frozenset({Sign.EXUDATE_NEAR_FOVEA, Sign.MACULAR_EXUDATES})


@dataclass(frozen=True)
class Grade:
    """`icdr` and `retinopathy` are None where the eye cannot be graded on that scale."""

    icdr: int | None
    retinopathy: str | None
    oedema: bool
    maculopathy: bool
    laser: bool

    @property
    def referable(self) -> bool:
        return (self.icdr or 0) >= 2 or self.oedema

    @property
    def sight_threatening(self) -> bool:
        return (self.icdr or 0) >= 3 or self.oedema

    @property
    def nhs(self) -> str:
        if self.retinopathy is None:
            return "U"
        return f"{self.retinopathy}M{self.maculopathy:d}P{self.laser:d}"

    def on_scale(self, scheme: Scheme) -> object:
        """What two graders must agree on."""
        return self.nhs if scheme is Scheme.NHS else (self.icdr, self.oedema)


def grade(eye: Eye) -> Grade:
    """Grade one eye. A poor view rules nothing out, but referable disease seen in it counts."""
    icdr = max((LEVELS[sign][0] for sign in eye.signs), default=0)
    level = max((LEVELS[sign][1] for sign in eye.signs), key=NHS_LEVELS.index, default="R0")
    oedema = bool(eye.signs & OEDEMA_SIGNS)
    maculopathy = oedema or (Sign.RED_LESION_NEAR_FOVEA in eye.signs and eye.acuity_reduced)
    readable = eye.view is View.GRADABLE
    return Grade(
        icdr=icdr if readable or icdr >= 2 else None,
        retinopathy=level if readable or maculopathy or level in ("R2H", "R3A") else None,
        oedema=oedema,
        maculopathy=maculopathy,
        laser=bool(eye.signs & {Sign.LASER, Sign.STABLE_TREATED}),
    )


def is_clear(eye: Eye, scheme: Scheme) -> bool:
    """Whether this eye lets a screen count towards the extended recall."""
    if eye.view is View.EXCUSED:
        return True
    result = grade(eye)
    none_seen = result.retinopathy == "R0" if scheme is Scheme.NHS else result.icdr == 0
    return none_seen and not result.laser
