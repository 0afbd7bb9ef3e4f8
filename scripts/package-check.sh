#!/usr/bin/env bash
# On each Python version given, installs a wheel and then the committed code from git+file://,
# and runs the demo with each, outside the checkout.
set -euo pipefail

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH

interpreter() {
    # pyenv's shims answer only for the version that is selected.
    PYENV_VERSION=$1 "python$1" -c 'import ensurepip, sys; print(sys.executable)' 2>/dev/null && return
    bash scripts/setup.sh conda "python$1" "python=$1" >&2 && echo "$checkout/.tools/python$1/bin/python"
}

.venv/bin/python -m pip wheel --no-deps --wheel-dir "$scratch/dist" .

for version in "$@"; do
    python=$(interpreter "$version")
    bin=$scratch/$version/bin
    "$python" -m venv "$scratch/$version"
    for source in "$scratch"/dist/*.whl "git+file://${checkout// /%20}"; do
        echo "== $("$bin/python" --version), $source"
        cd "$(mktemp -d "$scratch/run.XXXXXX")"
        "$bin/pip" install --no-compile "$source"
        "$bin/hopfield-vlsi" demo
        "$bin/pip" uninstall --yes hopfield_vlsi
    done
    cd "$checkout"
done
