# Shared by scripts/build-release and scripts/build-wheel: builds everything that the two packages hold.
# shellcheck shell=bash disable=SC2034,SC2154

# The oldest systems on which the packages run.
oldest_glibc=2.17
oldest_macos=11.0

target=${CARGO_TARGET_DIR:-$PWD/target}
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
triple=$(rustc --print host-tuple)

# compile [--debug]: sets `built` to the folder of the results, `dist` to the one for packages, `platform` to the
# wheel's tag, and the array `c_compiler`. With --debug it takes the development build, which runs only here.
compile() {
  need_rust
  use_node
  c_compiler=("${CC:-cc}")
  platform=
  case ${1:-} in
    --debug)
      cargo build --locked --workspace
      built=$target/debug
      dist=$target/dist-debug
      return
      ;;
    '') ;;
    *)
      echo "The only option is --debug." >&2
      exit 2
      ;;
  esac

  local build=(cargo build --target "$triple")
  case $triple in
    *-linux-gnu)
      # Zig links against the symbols of an older glibc, and brings its own C++ library.
      use_packages release packaging/requirements.txt
      build=(cargo-zigbuild zigbuild --target "$triple.$oldest_glibc")
      SCREENTONE_UNWINDER=$(realpath "$("${CC:-cc}" -print-file-name=libgcc_s.so.1)")
      export SCREENTONE_UNWINDER
      c_compiler=(python -m ziglang cc -target "${triple%%-*}-linux-gnu.$oldest_glibc" -s)
      platform=manylinux_${oldest_glibc/./_}_${triple%%-*}
      ;;
    *-apple-darwin)
      export MACOSX_DEPLOYMENT_TARGET=$oldest_macos
      platform=macosx_${oldest_macos/./_}_$(uname -m)
      ;;
  esac
  # The places of panics would otherwise put this machine's folders in the packages.
  local flags=("--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo" "--remap-path-prefix=$target=target")
  if [[ $triple = *-msvc ]]; then flags+=(-Ctarget-feature=+crt-static); fi
  CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") \
    "${build[@]}" --locked --profile shipped -p screentone-c -p screentone-cli -p screentone-glsl -p screentone-python
  built=$target/$triple/shipped
  dist=$target/dist
}
