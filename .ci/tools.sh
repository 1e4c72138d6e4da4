# Sourced by the scripts that need more than Rust. What they download stays outside the checkout.
tools="${XDG_CACHE_HOME:-$HOME/.cache}/persist"
target=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}")

# conda_environment NAME PACKAGE...: installs the packages in $tools/NAME, unless they are there.
conda_environment() {
    local prefix="$tools/$1"
    shift
    [[ -f $prefix/installed && $(<"$prefix/installed") == "$*" ]] && return
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
    echo "$*" >"$prefix/installed"
}

debian_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "$1" >/dev/null
}

# debian_package COMMAND PACKAGE: installs the package, unless the command is on the path.
debian_package() {
    command -v "$1" >/dev/null || debian_install "$2"
}

# Switches to a Rust that has the standard libraries of the other targets, and to a target folder
# of its own, so that the usual compiler's builds stay fresh.
use_cross_toolchain() {
    conda_environment rust rust=1.96.0 \
        rust-std-{wasm32-unknown-unknown,x86_64-pc-windows-msvc,aarch64-apple-darwin}
    export PATH="$tools/rust/bin:$PATH"
    export CARGO_TARGET_DIR="$target/cross"
}
