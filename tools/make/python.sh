#!/bin/sh
# Runs the Python that has the system's modules. The one first on PATH may be a private one
# (pyenv, a virtual environment) that does not see them.
export PYTHONDONTWRITEBYTECODE=1
if [ -x /usr/bin/python3 ] && command -v apt-get >/dev/null; then
    exec /usr/bin/python3 "$@"
fi
exec python3 "$@"
