#!/usr/bin/env bash
# Installs a wheel and then the committed code from git+file://, and runs the demo with each,
# outside the checkout.
set -euo pipefail

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH

.venv/bin/python -m pip wheel --no-deps --wheel-dir "$scratch/dist" .
.venv/bin/python -m venv "$scratch/venv"
bin=$scratch/venv/bin

for source in "$scratch"/dist/*.whl "git+file://${checkout// /%20}"; do
    echo "== $("$bin/python" --version), $source"
    cd "$(mktemp -d "$scratch/run.XXXXXX")"
    "$bin/pip" install --no-compile "$source"
    "$bin/hopfield-vlsi" demo
    "$bin/pip" uninstall --yes hopfield_vlsi
done
