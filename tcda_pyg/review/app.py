"""The web app: its routes, and the checks that keep other sites and users out."""

import json
import secrets
import socket
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tcda_pyg.core.errors import InputError
from tcda_pyg.review.editing import change_thread, thread_summary, thread_view
from tcda_pyg.review.labels import Conflict, Labels
from tcda_pyg.review.names import Names
from tcda_pyg.review.retraining import Retraining
from tcda_pyg.review.threads import most_instructive_first
from tcda_pyg.review.worker import Job

LOOPBACK = "127.0.0.1"
_LISTED = 200
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Api:
    """What the page can ask for. One request is answered at a time."""

    def __init__(self, labels: Labels, groups: Path, job: Job) -> None:
        self.labels, self.lock = labels, threading.Lock()
        self.names, self.retraining = Names(labels, groups), Retraining(job, labels, self.lock)

    def routes(self) -> list[Route]:
        return [
            self._route("GET", "/queue", self.queue),
            self._route("GET", "/threads/{number:int}", self.thread),
            self._route("PUT", "/threads/{number:int}", self.change_thread),
            self._route("GET", "/names", self.names.view),
            self._route("PUT", "/names", self.change_names),
            self._route("GET", "/retraining", self.retraining.view),
            self._route("POST", "/retraining", self.retraining.start),
            self._route("DELETE", "/retraining", self.retraining.cancel),
        ]

    def queue(self) -> dict[str, Any]:
        threads = self.labels.threads
        done = [number for number, thread in enumerate(threads) if thread.done]
        lists = {"open": most_instructive_first(threads)[:_LISTED], "done": done}
        return {"file": str(self.labels.path), "total": len(threads)} | {
            name: [{"number": number, **thread_summary(threads[number])} for number in numbers]
            for name, numbers in lists.items()
        }

    def thread(self, number: int) -> dict[str, Any]:
        view = thread_view(self.labels, number)
        self.retraining.on_screen = self.labels.threads[number]
        return view

    def change_thread(self, record: Any, number: int) -> dict[str, Any]:
        return {"revision": change_thread(self.labels, number, record)}

    def change_names(self, record: Any) -> dict[str, Any]:
        self.names.change(record)
        return self.names.view()

    def close(self) -> None:
        with self.lock:
            self.retraining.cancel()

    def _route(self, method: str, path: str, handler: Callable[..., Any]) -> Route:
        def answer(body: bytes, parameters: dict[str, Any]) -> tuple[Any, int]:
            try:
                arguments = [json.loads(body)] if method == "PUT" else []
            except ValueError:
                return {"error": "the request is not JSON"}, 400
            try:
                with self.lock:
                    self.labels.refresh()
                    return handler(*arguments, **parameters), 200
            except (Conflict, InputError) as error:
                return {"error": str(error)}, 409 if isinstance(error, Conflict) else 400

        async def endpoint(request: Request) -> Response:
            content, status = await run_in_threadpool(
                answer, await request.body(), request.path_params
            )
            # JSONResponse writes UTF-8, which cannot hold the half of an emoji that an export cut.
            return Response(json.dumps(content), status, media_type="application/json")

        return Route(path, endpoint, methods=[method])


def create_app(api: Api, token: str) -> Starlette:
    """Serve everything under ``/TOKEN/``, so that the page's own requests carry the token."""

    async def check_token(request: Request, answer: RequestResponseEndpoint) -> Response:
        given = request.scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(), token.encode()):
            return PlainTextResponse("Open the whole address that `tcda review` printed.", 403)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        api.close()

    page = StaticFiles(directory=Path(__file__).with_name("page"), html=True)
    return Starlette(
        routes=[Mount(f"/{token}/api", routes=api.routes()), Mount(f"/{token}", page)],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"]),
            Middleware(BaseHTTPMiddleware, dispatch=check_token),
        ],
        lifespan=lifespan,
    )


def listen(port: int) -> socket.socket:
    """Open a port on this computer alone. The system chooses one for 0."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port must lie between 0 and 65535, not {port}")
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port}: {error.strerror}; name another --port"
        ) from None


def make_server(api: Api, listener: socket.socket) -> tuple[uvicorn.Server, str]:
    """Return a server to run on the listener, and the address of its page."""
    token = secrets.token_urlsafe(18)
    config = uvicorn.Config(create_app(api, token), log_level="warning", ws="none")
    return uvicorn.Server(config), f"http://{LOOPBACK}:{listener.getsockname()[1]}/{token}/"
