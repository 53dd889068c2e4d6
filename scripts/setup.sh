# Sourced by the other scripts: moves to the checkout, and defines how they install things.
set -eu
cd "$(dirname "$0")/.."
export PIP_DISABLE_PIP_VERSION_CHECK=1

# Installs the Debian packages that are missing.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get; it needs its own equivalents of: $*" >&2
        return
    fi
    missing=
    for package in "$@"; do
        status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || :)
        [ "$status" = installed ] || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
}

# Runs pip install in .venv, which it makes if need be.
pip_install() {
    need_packages g++ libcrypt-dev libpcre2-dev libssl-dev python3-dev python3-venv
    [ -x .venv/bin/pip ] || python3 -m venv .venv
    echo "Installing $*" >&2
    .venv/bin/pip install --quiet "$@"
}

# configure PRESET [OPTION...]: configures build/PRESET, with the Boost and pybind11 of pip.
configure() {
    need_packages cmake ninja-build libgtest-dev
    pip_install libboost-headers pybind11
    cmake --preset "$@" -DPython_EXECUTABLE="$PWD/.venv/bin/python" -DFOREGATE_IO_URING=OFF \
        --log-level=WARNING
}
