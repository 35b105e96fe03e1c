"""Settings of the REST API."""

from typing import Any

from screening.config.environment import number

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["screening.accounts.api.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["screening.accounts.api.PolicyPermission"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["screening.api.limits.ShallowJSONParser"],
    "DEFAULT_THROTTLE_CLASSES": ["screening.api.limits.TokenThrottle"],
    "DEFAULT_FILTER_BACKENDS": ["screening.api.listing.StrictFilters"],
    "DEFAULT_PAGINATION_CLASS": "screening.api.listing.Pages",
    "DEFAULT_SCHEMA_CLASS": "screening.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "screening.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
API_READS_PER_MINUTE = number("SIGHTLINE_API_READS_PER_MINUTE", 9000, least=1)
API_WRITES_PER_MINUTE = number("SIGHTLINE_API_WRITES_PER_MINUTE", 3000, least=1)

SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Sightline",
    "VERSION": "1",
    "DESCRIPTION": "A token acts as its owner: it has their role and sees only their sites.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "TAGS": [{"name": name} for name in ("patients", "images", "visits", "results", "referrals")],
    "COMPONENT_SPLIT_REQUEST": True,
    # Several resources have a `status`, so choices stay in their fields and need no shared names.
    "POSTPROCESSING_HOOKS": [],
}
