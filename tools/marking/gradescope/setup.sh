#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the container's image.
set -euo pipefail

if ! command -v make >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq make
fi
make -C "$(dirname "$0")/course" BUILD=build setup lab-parts
