#!/usr/bin/env bash
# Hides each optional dependency from a fresh copy of the source, and builds what is left. The
# packages' own searches run, and find nothing, as on a machine that lacks them.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# At the same depth as the checkout's own build, so that the compiler cache serves this one.
mkdir -p fieldstep/build
tar -C "$source_dir" --exclude=./build --exclude=./.git -cf - . | tar -C fieldstep -xf -
build=$work/fieldstep/build/release
pc_path=${PKG_CONFIG_PATH:-}:$("$PKG_CONFIG" --variable pc_path pkg-config)

# link_all_but PATTERN FOLDERS DESTINATION
link_all_but() {
  local folder
  rm -rf "$3" && mkdir "$3"
  while IFS= read -r -d : folder; do
    [[ ! -d $folder ]] || find "$folder/" -mindepth 1 -maxdepth 1 -regextype egrep \
      ! -iregex ".*/[^/]*($1)[^/]*" -exec cp -sn -t "$3" {} + 2>/dev/null || true
  done <<<"$2:"
}

# Takes a pattern for the names of the programs and packages to hide, and then targets to build.
build_without() {
  echo "== Without $1"
  link_all_but "$1" "$PATH" programs
  link_all_but "$1" "$pc_path" packages
  local ignored="${PATH//:/;};/bin;/sbin;/usr/bin;/usr/sbin"
  [[ $1 != *tbb* ]] || ignored+=";$tbb_dir;${tbb_dir#/usr}"
  [[ $1 != *bullet* ]] || ignored+=";/usr/include/bullet;/usr/include"
  rm -f fieldstep/build/jolt
  [[ $1 == *jolt* ]] || ln -s "$source_dir/build/jolt" fieldstep/build/jolt
  PATH=$work/programs PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$work/packages env -u PKG_CONFIG \
    cmake --fresh -S fieldstep --preset release -DCMAKE_IGNORE_PATH="$ignored" \
    -Dxsimd_DIR="$xsimd_dir" -DFIELDSTEP_XXHASH_INCLUDE_DIR="$xxhash_dir" >/dev/null
  ninja -C "$build" -t targets all >targets.txt
  cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:2}" | tail -n 30
  expect "the result" "$(hash_by "$build")" "$(hash_by "$build_dir")"
}

hash_by() {
  "$1/bin/fieldstep" run "$source_dir/examples/scenes/drape.toml" --steps 20 --threads 2 --json |
    grep -o '"hash[^,]*'
}

lacks() {
  if grep -qF "$1" targets.txt; then fail "$1 was not hidden"; fi
}

programs=(fieldstep_cli fieldstep_c fieldstep_bench)
mpi='mpi[^l]|mpi$'  # Not "compile".
build_without "$mpi" "${programs[@]}"
lacks fieldstep_mpi
build_without bullet "${programs[@]}"
lacks fieldstep_bullet
build_without 'pkg-?conf' "${programs[@]}"
grep -q '^PKG_CONFIG_EXECUTABLE.*NOTFOUND' "$build/CMakeCache.txt" || fail "pkg-config was not hidden"
build_without jolt "${programs[@]}"
lacks fieldstep_bench_jolt
build_without tbb "${programs[@]}"
if ldd "$build/bin/fieldstep" | grep libtbb; then fail "TBB was not hidden"; fi
build_without "$mpi|bullet|pkg-?conf|jolt|tbb" all fieldstep_packages
