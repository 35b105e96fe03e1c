"""One JSON object per log line, with nothing in it that names a patient."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any


class JsonFormatter(logging.Formatter):
    """Leaves out the two places where identity leaks in: URLs and exception messages.

    A database error quotes the row it refused, and a path holds whatever was typed, so an
    exception is logged by its type and stack, and a request by its route. Only the DEBUG
    level, which is not for real patients, adds the exception's message.
    """

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            **_message(record),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            kind, error, stack = record.exc_info
            line["error"] = f"{kind.__module__}.{kind.__qualname__}"
            if logging.getLogger("screening").isEnabledFor(logging.DEBUG):
                line["error_message"] = str(error)
            line["stack"] = [
                f"{frame.f_code.co_filename}:{number} {frame.f_code.co_name}"
                for frame, number in traceback.walk_tb(stack)
            ]
        return json.dumps(line, default=str)


def _message(record: logging.LogRecord) -> dict[str, Any]:
    if request := getattr(record, "request", None):
        match = getattr(request, "resolver_match", None)
        return {
            "message": "request failed",
            "method": getattr(request, "method", None),
            "route": match.route if match else None,
            "status": getattr(record, "status_code", None),
        }
    if record.name == "celery.app.trace" and (task := getattr(record, "data", None)):
        return {"message": f"task {task['name']} {task.get('description', 'ended')}"}
    if record.name == "waitress" and record.levelno >= logging.ERROR:
        return {"message": str(record.msg).partition("/")[0]}
    return {"message": record.getMessage()}
