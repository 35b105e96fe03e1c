"""The OpenAPI description, made from the views and their access policies."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema

from screening.accounts.access import READING_METHODS, policy_of

_REFUSALS = {
    "400": "The request is wrong. The answer gives the causes by field.",
    "401": "The token is missing, unknown or revoked.",
    "403": "The token's role may not do this.",
    "404": "There is no such record at the token's sites.",
    "429": "Too many requests. Wait for Retry-After seconds.",
}
_REFUSALS_OF_WRITES = {
    "409": "It conflicts with what is already recorded.",
    "413": "The request is too large.",
    "415": "The body is not of the media type that this call takes.",
    "503": "Nothing was stored. Send it again after Retry-After seconds.",
}


class Schema(AutoSchema):
    """Adds to each call the roles that may make it and the ways in which it is refused."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation, policy = super().get_operation(*args, **kwargs), policy_of(self.view)
        if operation is None or policy is None:
            return None
        reading = self.method in READING_METHODS
        roles = ", ".join(sorted(policy.read if reading else policy.write))
        operation["description"] = f"{operation.get('description', '')}\n\nRoles: {roles}.".strip()
        content = {
            renderer.media_type: {"schema": {"type": "object"}}
            for renderer in self.view.renderer_classes
        }
        for status, meaning in (_REFUSALS if reading else _REFUSALS | _REFUSALS_OF_WRITES).items():
            operation["responses"][status] = {"description": meaning, "content": content}
        return operation


@cache
def description() -> dict[str, Any]:
    return dict(SchemaGenerator().get_schema(public=True))
