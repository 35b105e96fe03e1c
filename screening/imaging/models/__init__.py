from screening.imaging.models.camera import Camera
from screening.imaging.models.hold import Hold, HoldReason
from screening.imaging.models.photograph import Field, Photograph, Source, State

__all__ = ["Camera", "Field", "Hold", "HoldReason", "Photograph", "Source", "State"]
