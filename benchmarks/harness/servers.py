"""How each server is started: foregate on its defaults, a peer on its best settings.

Commands and files in configs/ may use the `$VARIABLES` that `processes.start` defines.
"""

from dataclasses import dataclass, replace
from string import Template

POOL_SIZE = 4
FASTCGI_PROGRAM = "$PROGRAMS/hello_fastcgi"


@dataclass(frozen=True)
class Server:
    name: str
    command: str
    configs: tuple[str, ...] = ()
    """Files of configs/ to fill in and put in $SCRATCH."""
    backend: tuple[str, ...] = ()
    """Commands that share $SCRATCH/backend.sock, listening, as their descriptor 0."""
    parked: int = 0
    """Event streams that wait on it all the while that it is measured."""

    def variables(self) -> list[str]:
        return Template(self.command).get_identifiers()


def foregate(arguments: str) -> Server:
    return Server("foregate", f"$FOREGATE -b 127.0.0.1:$PORT {arguments}")


def flask_events(name: str = "foregate", parked: int = 0) -> Server:
    return Server(name, foregate("flask_events:app --threads 4").command, parked=parked)


def library(
    name: str,
    handler: str = "coroutine",
    *,
    workers: int = 1,
    io_threads: int = 1,
    cpu_microseconds: int = 0,
    io_uring: bool = False,
) -> Server:
    program = "$HANDLERS_IO_URING" if io_uring else "$HANDLERS"
    arguments = f"{handler} {workers} {io_threads} {cpu_microseconds}"
    return Server(name, f"{program} 127.0.0.1:$PORT {arguments}")


def uvicorn(name: str, app: str) -> Server:
    # Its compiled loop and parser, with no log, no middleware and no header that it can do without.
    settings = "--loop uvloop --http httptools --ws none --lifespan off"
    settings += " --no-access-log --no-proxy-headers --no-server-header"
    return Server(f"uvicorn + {name}", f"$BIN/uvicorn {app} --port $PORT {settings}")


def granian_defaults(app: str) -> Server:
    return Server("granian, defaults", f"$BIN/granian {app} --interface wsgi --port $PORT")


def granian(app: str, threads: int = 4) -> Server:
    # Four threads beat one, two and the default, and eight gain nothing. On one core the
    # single-threaded runtime is the faster; HTTP/1 alone spares it looking for other protocols.
    settings = f"--blocking-threads {threads} --runtime-mode st --http 1 --no-ws"
    return Server(f"granian, {threads} threads", f"{granian_defaults(app).command} {settings}")


def fastpysgi(app: str) -> Server:
    # The app runs on its event loop, and it logs no requests: there is nothing to tune.
    return Server("fastpysgi", f"$BIN/fastpysgi --host 127.0.0.1 --port $PORT {app}")


def nginx(name: str, config: str, backend: tuple[str, ...]) -> Server:
    command = "/usr/sbin/nginx -e stderr -c $SCRATCH/nginx.conf"
    return Server(name, command, ("nginx.conf", config), backend)


def lighttpd(config: str, backend: tuple[str, ...] = ()) -> Server:
    command = "/usr/sbin/lighttpd -D -f $SCRATCH/lighttpd.conf"
    return Server("lighttpd", command, ("lighttpd.conf", config), backend)


def nginx_uwsgi(app: str) -> Server:
    # One process with one thread: on one core, more of either gain nothing.
    uwsgi = f"$BIN/uwsgi --module {app} --need-app --disable-logging"
    return nginx("nginx + uWSGI", "nginx-uwsgi.conf", (uwsgi,))


def php_fpm() -> tuple[str, ...]:
    # It wants its socket on a descriptor above 2, under the name that its settings give.
    start = "exec /usr/sbin/php-fpm[0-9]* -F -R -y $SCRATCH/php-fpm.conf 3<&0"
    return (f"env FPM_SOCKETS=$SCRATCH/backend.sock=3 sh -c '{start}'",)


def with_php(server: Server) -> Server:
    return replace(server, configs=(*server.configs, "php-fpm.conf"), backend=php_fpm())


APACHE = Server(
    "Apache", "/usr/sbin/apache2 -DFOREGROUND -f $SCRATCH/apache.conf", ("apache.conf",)
)
LIGHTTPD_FILES = lighttpd("lighttpd-files.conf")
LIGHTTPD_SCRIPTS = lighttpd("lighttpd-scripts.conf")
LIGHTTPD_PHP = with_php(lighttpd("lighttpd-php.conf"))
NGINX_FILES = nginx("nginx", "nginx-files.conf", ())
NGINX_PHP = with_php(nginx("nginx", "nginx-php.conf", ()))
LIGHTTPD_WORDPRESS = with_php(lighttpd("lighttpd-wordpress.conf"))
NGINX_WORDPRESS = with_php(nginx("nginx", "nginx-wordpress.conf", ()))
CANNED_EPOLL = Server("raw epoll", "$PROGRAMS/canned_epoll $PORT")
STARLETTE = uvicorn("Starlette", "starlette_events:queues")
STARLETTE_DIRECT = uvicorn("Starlette, raw ASGI sends", "starlette_events:direct")
LIGHTTPD_CGI = lighttpd("lighttpd-cgi.conf")
LIGHTTPD_POOL = lighttpd("lighttpd-fastcgi.conf", (FASTCGI_PROGRAM,) * POOL_SIZE)
NGINX_POOL = nginx("nginx", "nginx-fastcgi.conf", (FASTCGI_PROGRAM,) * POOL_SIZE)
