# shellcheck shell=bash
# Starts a test in an empty temporary folder, which is removed however the test ends.

set -euo pipefail

# tests.cmake sets these.
: "${source_dir:?}" "${build_dir:?}" "${lib_dir:?}" "${version:?}" "${with_tbb:?}"
: "${with_bullet:?}" "${dependencies:?}" "${tbb_dir?}" "${xsimd_dir:?}" "${xxhash_dir:?}"
# Nothing may be found, or compiled differently, by grace of the caller's settings.
unset LD_LIBRARY_PATH DESTDIR CFLAGS CXXFLAGS CMAKE_BUILD_TYPE

work=$(mktemp -d -t fieldstep-test.XXXXXX)
trap 'rm -rf "$work"' EXIT
cd "$work"
export CCACHE_BASEDIR=$work

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect WHAT ACTUAL EXPECTED
expect() {
  [[ $2 == "$3" ]] || fail "$1 is"$'\n'"$2"$'\n'"and not"$'\n'"$3"
}

# Makes this build's package of one CPack generator, in the current folder.
pack() {
  cpack --config "$build_dir/CPackConfig.cmake" -G "$1" -B "$PWD"
  rm -r _CPack_Packages
}

files_under() {
  find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort
}

# configure SOURCE BUILD [CMAKE OPTIONS]
configure() {
  cmake -C "$dependencies" -S "$1" -B "$2" --no-warn-unused-cli "${@:3}"
}

build_and_test() {
  cmake --build "$1" --parallel "$(getconf _NPROCESSORS_ONLN)"
  ctest --test-dir "$1" --output-on-failure --no-tests=error
}

# Checks that the program under a prefix runs an installed scene to the hash of the built program.
check_program() {
  local scene=scenes/rotating_drum.toml installed built  # It reads a mesh from beside it.
  installed=$("$1/bin/fieldstep" run "$1/share/fieldstep/$scene" --steps 20 --json | grep -o '"hash[^,]*')
  built=$("$build_dir/bin/fieldstep" run "$source_dir/examples/$scene" --steps 20 --json | grep -o '"hash[^,]*')
  expect "the installed program's result" "$installed" "$built"
}

# Checks that a subproject gave the sources under a folder of a host no flag but the language
# standard and its public include paths. Takes the host's build folder, and that folder.
check_host_flags() {
  cmake -DBUILD="$1" -DSOURCES="$2" -P "$source_dir/tests/package/check_host_flags.cmake"
}
