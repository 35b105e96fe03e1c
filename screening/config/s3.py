"""File storage in an S3-compatible bucket."""

from typing import Any

from botocore.config import Config
from storages.backends.s3 import S3Storage


class BucketStorage(S3Storage):
    """Gives up within seconds, so that an unreachable store refuses an upload and does not hang."""

    def get_default_settings(self) -> dict[str, Any]:
        client = Config(connect_timeout=3, read_timeout=15, retries={"total_max_attempts": 2})
        return {**super().get_default_settings(), "client_config": client}
