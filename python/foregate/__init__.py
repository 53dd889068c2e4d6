"""An application gateway for CGI scripts, FastCGI workers and Python apps."""

from foregate._core import AsyncContext, SettingError, start_async
from foregate._core import version as __version__
from foregate.apps import AppError
from foregate.routes import Route
from foregate.server import Server, serve

__all__ = [
    "AppError",
    "AsyncContext",
    "Route",
    "Server",
    "SettingError",
    "__version__",
    "serve",
    "start_async",
]
