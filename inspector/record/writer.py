"""The request log's writer, for Python agents and for the proxy."""

import logging
import os
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from inspector.logs import recordings_folder
from inspector.logs.containers import UndecodableBody
from inspector.record.log_file import append_line, new_log_path
from inspector.record.log_line import Call, format_line, has_prompt, text_of
from inspector.tracker import MalformedRequest
from inspector.tracker.dialects import response_of, sent_body

_LOGGER = logging.getLogger("inspector.record")


class LogWriter:
    """Appends calls to a request log, from any thread. There is nothing to close.

    `path` is a file, or an existing folder to start a new file in; by default, the folder that a bare `inspector`
    watches. A call that cannot be logged raises nothing: `on_problem` gets a sentence saying why.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        on_problem: Callable[[str], object] = _LOGGER.warning,
    ) -> None:
        target = recordings_folder() if path is None else Path(path).expanduser().absolute()
        self.path = new_log_path(target) if path is None or target.is_dir() else target
        self._on_problem = on_problem

    def append(
        self,
        request: Any,
        response: Any = None,
        *,
        timestamp: datetime | None = None,
        url: object = "",
        session: str | None = None,
        headers: Mapping[str, str] | None = None,
        status: int | None = None,
    ) -> bool:
        """Log one call, and tell whether that worked. Neither `request` nor `response` is altered.

        `request` is the SDK call's keyword arguments, or the body as sent. `response` is what the call returned or
        raised, a list of its stream events, or the body as received. `timestamp` is the request's start.
        """

        def describe() -> Call:
            sent = sent_body(request)
            if not has_prompt(sent.fields):
                raise MalformedRequest("the request has no messages, input or contents")
            call = Call(
                timestamp or datetime.now(UTC), str(url or ""), [*(headers or {}).items(), *sent.headers], sent.fields
            )
            call.session = session
            if isinstance(request, bytes | str):
                call.request_text = text_of(request)
            if isinstance(response, bytes | str):
                # Kept as it came, since an error page is no JSON.
                call.response = response.encode(errors="backslashreplace") if isinstance(response, str) else response
                call.status = 200
            elif answer := response_of(response):
                call.response = answer
                call.status = answer["status"]
            call.status = status or call.status
            return call

        return self.append_call(describe)

    def append_call(self, describe: Callable[[], Call | None]) -> bool:
        """Log the call that `describe` builds, if any, so that a failure to build it is reported like any other."""
        try:
            if call := describe():
                append_line(self.path, format_line(call))
            return call is not None
        except OSError as error:
            reason = f"cannot write {self.path}: {error.strerror}"
        except (MalformedRequest, UndecodableBody) as error:
            reason = str(error)
        except Exception as error:
            # Its own message may quote the call.
            reason = f"it is malformed ({type(error).__name__})"
        self._on_problem(f"A call was not logged: {reason}.")
        return False
