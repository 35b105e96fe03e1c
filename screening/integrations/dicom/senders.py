"""Which camera is calling. DICOM has no password, only a title and an address."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address

from screening.imaging.models import Camera
from screening.integrations import turnaways
from screening.integrations.models import Kind


@dataclass(frozen=True)
class Sender:
    title: str
    address: IPv4Address | IPv6Address

    @classmethod
    def at(cls, title: str, address: str) -> "Sender":
        return cls(title.strip(), _plain(address))

    def __str__(self) -> str:
        return f"{self.title} ({self.address})"

    def camera(self) -> Camera | None:
        named = Camera.objects.filter(active=True, ae_title__iexact=self.title).exclude(ae_title="")
        for camera in named.select_related("site"):
            if not camera.address or _plain(camera.address) == self.address:
                return camera
        return None

    def may_read_names(self, camera: Camera) -> bool:
        """A title can be guessed, which must not be enough to learn who attends today."""
        return bool(camera.address) or self.address.is_loopback

    def turn_away(self, cause: str, camera: Camera | None = None) -> None:
        turnaways.note(Kind.DICOM, str(self), cause, camera.site if camera else None)

    def welcome(self) -> None:
        turnaways.clear(Kind.DICOM, str(self))


def _plain(text: str) -> IPv4Address | IPv6Address:
    """An IPv6 listener sees an IPv4 sender under a mapped address."""
    address = ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address
