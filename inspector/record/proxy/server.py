"""A recording reverse proxy on the loopback interface."""

import asyncio
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from aiohttp import web

from inspector.record.log_line import Call
from inspector.record.proxy.capture import Capture
from inspector.record.proxy.forwarding import LONGEST_HEADER, Forwarder, open_session
from inspector.record.proxy.notices import notice_for
from inspector.record.proxy.routes import Routes
from inspector.record.writer import LogWriter

HOST = "127.0.0.1"
# How long a call that is still running gets to finish, once the proxy is stopping.
_GRACE_SECONDS = 0.1


class Proxy:
    """Serves on a thread of its own inside a `with` block. When the block ends, every call is in the log.

    The port is taken on creation, which raises `OSError` if it cannot be; 0 picks a free one.
    """

    def __init__(self, routes: Routes, writer: LogWriter, port: int = 0) -> None:
        self.calls_logged = 0
        self.notices: set[str] = set()
        """How the clients' calls differed from those that they would have made directly."""
        self._routes = routes
        self._writer = writer
        self._socket = socket.create_server((HOST, port), backlog=socket.SOMAXCONN)
        self.url = f"http://{HOST}:{self._socket.getsockname()[1]}"
        # One thread, so that lines are in the order in which calls ended and a slow disk delays no call.
        self._logging = ThreadPoolExecutor(1)
        self._serving = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self) -> Self:
        self._loop = self._serving.get_loop()
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        self._logging.shutdown()

    def _run(self) -> None:
        with self._socket, self._serving:
            self._serving.run(self._serve())

    async def _serve(self) -> None:
        # The server's own messages quote malformed requests, keys included, and would land in the agent's terminal.
        silent = logging.Logger(__name__, logging.CRITICAL)
        async with open_session() as session:
            forwarder = Forwarder(self._routes, session, self._keep, self.notices.add)
            app = web.Application()
            app.router.add_route("*", "/{path:.*}", forwarder.handle)
            runner = web.AppRunner(
                app,
                logger=silent,
                access_log=None,
                auto_decompress=False,
                handler_cancellation=True,
                shutdown_timeout=_GRACE_SECONDS,
                max_line_size=LONGEST_HEADER,
                max_field_size=LONGEST_HEADER,
            )
            await runner.setup()
            await web.SockSite(runner, self._socket, backlog=socket.SOMAXCONN).start()
            await self._stopping.wait()
            await runner.cleanup()

    def _keep(self, capture: Capture) -> None:
        self._logging.submit(self._log, capture)

    def _log(self, capture: Capture) -> None:
        def describe() -> Call | None:
            call = capture.model_call()
            if call and (notice := notice_for(call)):
                self.notices.add(notice)
            return call

        self.calls_logged += self._writer.append_call(describe)
