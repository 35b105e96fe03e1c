"""The fictional programme's sites, cameras, staff and protocol."""

from dataclasses import dataclass
from random import Random

from django.contrib.auth.hashers import make_password

from screening.accounts.models import Role, Site, User
from screening.accounts.services import create_user
from screening.demo.history import people
from screening.followup.models import Hospital
from screening.imaging.models import Camera
from screening.review.models import Arrangement, Protocol

_SITES = ("Riverside", "Northfield", "Harbour", "Eastmoor", "Castle", "Westbrook", "Hill", "Vale")
_PEOPLE_A_CLINIC = 150
_MOST_CLINICS = 400


@dataclass(frozen=True)
class Station:
    """A camera and whoever works it. `poor` is the chance that a picture comes out badly."""

    camera: int
    photographer: int
    poor: float
    trusted: bool


@dataclass(frozen=True)
class Place:
    site: Site
    clinics: list[str]
    stations: list[Station]


@dataclass(frozen=True)
class Cast:
    places: list[Place]
    graders: list[User]
    coordinator: User
    protocol: Protocol


def assemble(random: Random, size: int, password: str | None, fields_per_eye: int) -> Cast:
    """Staff are named after their roles. Without a password, none of them can sign in."""
    large = size >= 20_000
    sites = [_site(name) for name in _SITES[: 8 if large else 2]]
    hashed = make_password(password)

    def staff(name: str, role: str, number: int = 1, site: Site | None = None) -> User:
        who = people.identity(random, 0, random.choice("FM"))
        title = "Dr " * (role == Role.OPHTHALMOLOGIST)
        user = create_user(
            f"{name}{number if number > 1 else ''}",
            role,
            full_name=f"{title}{who['given_name']} {who['family_name']}",
            sites=[site or sites[0]],
            all_sites=site is None,
        )
        user.password = hashed
        user.save(update_fields=["password"])
        return user

    places, number = [], 0
    clinics = min(_MOST_CLINICS, max(4, size // _PEOPLE_A_CLINIC)) // len(sites)
    for site in sites:
        stations = []
        for room in ("clinic", "van") if large or number else ("clinic",):
            number += 1
            camera = Camera.objects.create(site=site, name=f"{site.name} {room}", make="Simulated")
            photographer = staff("photographer", Role.UPLOADER, number)
            poor = 0.2 if room == "van" else 0.07
            stations.append(Station(camera.pk, photographer.pk, poor, trusted=number % 8 == 1))
        names = [f"{people.place_name(random)} Surgery" for _ in range(clinics)]
        places.append(Place(site, names, stations))
    staff("admin", Role.ADMIN)
    staff("site-coordinator", Role.COORDINATOR, site=sites[0])
    graders = range(1, 21 if large else 4)
    return Cast(
        places,
        [staff("ophthalmologist", Role.OPHTHALMOLOGIST, number) for number in graders],
        staff("coordinator", Role.COORDINATOR),
        Protocol.objects.create(
            arrangement=Arrangement.DOUBLE,
            maculopathy_surveillance=True,
            fields_per_eye=fields_per_eye,
            blind_share=0.25 if large else 0.5,
        ),
    )


def _site(name: str) -> Site:
    site = Site.objects.default() if name == _SITES[0] else Site()
    site.name, site.code, site.address = name, name.lower(), f"1 {name} Way\nFictionville"
    site.save()
    Hospital.objects.create(site=site, name=f"{name} Eye Hospital", address="Fictionville")
    return site
