# Shared by the scripts here: finds or installs what they need. Source it from the repository's root.
# shellcheck shell=bash

tools="${CARGO_TARGET_DIR:-$PWD/target}/tools"
missing=()
# The parts of scripts/test, in the order that they run.
# shellcheck disable=SC2034
all_parts=(lint rust examples scenes packages arm systems crates docs web firefox npm)

# need PACKAGE COMMAND...: notes the Debian package if the command fails.
need() {
  local package=$1
  shift
  "$@" >/dev/null 2>&1 || missing+=("$package")
}

has_library() {
  PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -F "$1"
}

install_missing() {
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "Install these, or what your system calls them, and run this again: ${missing[*]}" >&2
    exit 1
  fi
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
  missing=()
}

need_rust() {
  if ! command -v cargo >/dev/null; then
    echo "Install Rust 1.95 or later, with rustup, and run this again." >&2
    exit 1
  fi
  need build-essential c++ --version
}

# Gives the fuzzers' workspace the versions that the main one has locked.
lock_fuzz() {
  cp Cargo.lock fuzz/Cargo.lock
}

# cargo_in_fuzz COMMAND ARGUMENT...: runs Cargo in the fuzzers' workspace, for what needs no fuzzing. With the main
# workspace's target folder and its settings for dependencies, glslang is not built again.
cargo_in_fuzz() {
  local command=$1
  shift
  lock_fuzz
  cargo "$command" --manifest-path fuzz/Cargo.toml --no-default-features --target-dir "$(dirname "$tools")" \
    --config 'profile.dev.package."*".opt-level=2' --config 'profile.dev.package."*".debug=false' \
    --config 'profile.dev.package.glslang-sys.opt-level=2' "$@"
}

# use_packages NAME REQUIREMENTS: puts Python on PATH with these packages, in an environment of their own.
use_packages() {
  local folder=$tools/$1 requirements=$2
  need python3-venv python3 -c 'import ensurepip, venv'
  install_missing
  # Windows has the second of these folders.
  PATH="$folder/bin:$folder/Scripts:$PATH"
  if ! cmp -s "$requirements" "$folder/requirements.txt"; then
    rm -rf "$folder"
    hash -r
    python3 -m venv "$folder"
    hash -r
    python -m pip install --quiet --disable-pip-version-check -r "$requirements"
    cp "$requirements" "$folder/requirements.txt"
  fi
}

use_python() {
  use_packages python bench/requirements.txt
}

# Mesa's llvmpipe, which bench/gl_render.py drives.
need_mesa() {
  need libegl1 has_library libEGL.so.1
  need libgl1 has_library libGL.so.1
  need libegl-mesa0 has_library libEGL_mesa.so.0
  need libgl1-mesa-dri compgen -G '/usr/lib*/*/dri/swrast_dri.so'
}

# Mesa's Vulkan driver for CPUs, on which the GPU back end is tested where there is no card.
need_lavapipe() {
  need libvulkan1 has_library libvulkan.so.1
  need mesa-vulkan-drivers compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json'
}

has_browser() {
  [ -n "${CHROMIUM:-}" ] || command -v chromium || command -v chromium-browser || command -v google-chrome
}

has_firefox() {
  [ -n "${FIREFOX:-}" ] || command -v firefox || command -v firefox-esr
}

use_node() {
  need nodejs node --version
  need npm npm --version
  install_missing
  if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
    echo "Install Node.js 20 or later, and run this again." >&2
    exit 1
  fi
}

# Node.js, Chromium and the web crate's packages.
use_web() {
  need chromium has_browser
  use_node
  local web=crates/screentone-web
  if ! cmp -s $web/package-lock.json $web/node_modules/.installed; then
    npm ci --prefix $web --ignore-scripts --no-audit --no-fund
    cp $web/package-lock.json $web/node_modules/.installed
  fi
}

# Puts mdBook on PATH: the system's, conda-forge's, or one built here.
use_mdbook() {
  PATH="$PATH:$tools/mdbook/bin"
  command -v mdbook >/dev/null && return
  if ! { command -v micromamba >/dev/null && micromamba create --quiet -y -p "$tools/mdbook" -c conda-forge 'mdbook=0.5'; }; then
    cargo install mdbook --version '^0.5' --debug --no-default-features --features search --root "$tools/mdbook"
  fi
}

# Puts actionlint on PATH: the system's, or conda-forge's.
use_actionlint() {
  PATH="$PATH:$tools/actionlint/bin"
  command -v actionlint >/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "Install actionlint or micromamba, and run this again." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$tools/actionlint" --channel conda-forge actionlint
}

# Puts Neovim 0.11 or later on PATH: the system's, or conda-forge's.
use_neovim() {
  PATH="$tools/neovim/bin:$PATH"
  nvim --clean --headless -c "if has('nvim-0.11') | quit | else | cquit | endif" 2>/dev/null && return
  if ! command -v micromamba >/dev/null; then
    echo "Install Neovim 0.11 or later, or micromamba, and run this again." >&2
    exit 1
  fi
  # Only Neovim goes on PATH, and not the other programs that its libraries bring.
  rm -rf "$tools/neovim"
  micromamba create --yes --quiet --prefix "$tools/neovim/prefix" --channel conda-forge 'nvim>=0.11'
  mkdir "$tools/neovim/bin"
  ln -s ../prefix/bin/nvim "$tools/neovim/bin"
}

has_rust_target() {
  compgen -G "$(rustc --print target-libdir --target "$1")/libstd-*" >/dev/null
}

# use_rust_target TRIPLE VERSION: puts a Rust that builds for the triple on PATH. Where rustup cannot add it, that is
# conda-forge's, which has each target for only some versions.
use_rust_target() {
  local triple=$1 version=$2 folder=$tools/rust-$2-$1
  has_rust_target "$triple" && return
  if [ ! -e "$folder/.installed" ]; then
    command -v rustup >/dev/null && rustup target add "$triple" && has_rust_target "$triple" && return
    if ! command -v micromamba >/dev/null; then
      echo "Add Rust's $triple target, or install micromamba, and run this again." >&2
      exit 1
    fi
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "rust=$version" "rust-std-$triple=$version"
    touch "$folder/.installed"
  fi
  PATH="$folder/bin:$PATH"
}
