#!/usr/bin/env bash
# Installs what is missing, and says so first. Run it from the top of the checkout.
#   setup.sh venv               .venv, on Python 3.15 or later
#   setup.sh ngspice            ngspice, from apt, dnf, brew or conda
#   setup.sh system PACKAGE...  packages from apt or dnf
#   setup.sh ngspice-backports  Debian's newer ngspice, as .tools/ngspice-backports/ngspice
set -euo pipefail

has() { command -v "$1" >/dev/null; }
fail() { echo "$*" >&2; exit 1; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else has sudo && sudo "$@"; fi
}

from_system() {
    if has apt-get; then
        echo "Installing $* with apt-get, which needs root."
        # One unreachable repository fails the update, though the others may hold the package.
        as_root apt-get update -qq || true
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
    elif has dnf; then
        echo "Installing $* with dnf, which needs root."
        as_root dnf install -y "$@"
    else
        return 1
    fi
}

from_brew() {
    has brew && echo "Installing $1 with brew." && brew install "$1"
}

from_conda() {
    local prefix="$PWD/.tools/$1" tool
    [ -e "$prefix/installed" ] && return
    for tool in micromamba mamba conda; do
        has $tool || continue
        echo "Installing $2 from conda-forge into .tools/$1 with $tool."
        rm -rf "$prefix"
        $tool create -y -q -p "$prefix" --override-channels -c conda-forge "$2" && touch "$prefix/installed"
        return
    done
    return 1
}

# Unpacks it with a source list of its own: installing it would replace the system's ngspice.
from_backports() {
    local prefix="$PWD/.tools/ngspice-backports" release mirror apt
    "$prefix/ngspice" -v >/dev/null 2>&1 && return
    release=$(. /etc/os-release && echo "$VERSION_CODENAME")
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
    [ -n "$mirror" ] || fail "apt has no source for $release, so there is no mirror to take its backports from."
    echo "Unpacking ngspice from $release-backports into .tools/ngspice-backports."
    rm -rf "$prefix"
    mkdir -p "$prefix/apt/lists/partial"
    cd "$prefix/apt"
    echo "deb $mirror $release-backports main" >sources.list
    apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD")
    "${apt[@]}" update --error-on=any
    "${apt[@]}" download "ngspice/$release-backports"
    dpkg-deb -x ngspice_*.deb "$prefix"
    cd "$prefix"
    rm -r apt
    # As shipped, it would read the system's spinit and load the system's code models.
    sed -i -E "s|(/usr/lib/\S+)|'$prefix\1'|" usr/share/ngspice/scripts/spinit
    printf '#!/usr/bin/env bash\nSPICE_LIB_DIR=%q exec %q "$@"\n' \
        "$prefix/usr/share/ngspice" "$prefix/usr/bin/ngspice" >ngspice
    chmod +x ngspice
    ./ngspice -v | grep 'ngspice-[0-9]'
}

is_current() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null
}

make_venv() {
    local python
    for python in ${PYTHON:-python3 python3.15}; do
        is_current "$python" || continue
        # Debian and Ubuntu ship venv's installer separately.
        "$python" -c 'import ensurepip' 2>/dev/null || from_system "$(basename "$python")-venv" || continue
        echo "Creating .venv with $("$python" --version)."
        "$python" -m venv --clear .venv
        return
    done
    if from_conda python3.15 python=3.15; then
        .tools/python3.15/bin/python -m venv --clear .venv
    elif has uv; then
        echo "Installing Python 3.15 with uv."
        uv venv --quiet --clear --seed --python 3.15 .venv
    else
        { from_system python3.15 || from_brew python@3.15; } && python3.15 -m venv --clear .venv
    fi
}

case "${1:-}" in
venv)
    is_current .venv/bin/python && [ -e .venv/bin/pip ] || make_venv ||
        fail "Python 3.15 or later, with venv, is needed. Install it, conda or uv, or name it: make PYTHON=path"
    ;;
ngspice)
    has "${HOPFIELD_NGSPICE:-ngspice}" && exit
    [ -z "${HOPFIELD_NGSPICE:-}" ] || fail "HOPFIELD_NGSPICE is $HOPFIELD_NGSPICE, which is no program. Correct or unset it."
    from_system ngspice || from_brew ngspice || from_conda ngspice ngspice ||
        fail "ngspice could not be installed. Install it as root, or install conda, or name a copy in HOPFIELD_NGSPICE."
    ;;
system)
    from_system "${@:2}" || fail "${*:2} could not be installed; that needs apt-get or dnf, and root."
    ;;
ngspice-backports)
    from_backports
    ;;
*)
    fail "usage: setup.sh venv | ngspice | ngspice-backports | system PACKAGE..."
    ;;
esac
