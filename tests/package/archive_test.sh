#!/usr/bin/env bash
# Unpacks the TGZ, moves it, and uses it through CMake, pkg-config and the program.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

pack TGZ
tar -xf fieldstep-*.tar.gz
prefix="$work/moved here/fieldstep"
mkdir "moved here"
mv fieldstep-*/ "$prefix"
lib=$prefix/$lib_dir
cp -r "$source_dir/examples/consumer" "$source_dir/tests/package/finder" .

echo "== No path of the machine that built it"
if grep -rE '(^|[ ";=:]|-[IL])/[a-z]' "$lib/cmake" "$lib/pkgconfig" | grep -vE '^[^:]*: *#'; then
  fail "an installed file holds an absolute path"
fi
run_path() { readelf -d "$1" | sed -n 's/.*R\(UN\)\?PATH.*\[\(.*\)\]/\2/p'; }
expect "the program's run path" "$(run_path "$prefix/bin/fieldstep")" "\$ORIGIN/../$lib_dir"
expect "the C library's run path" "$(run_path "$lib/libfieldstep_c.so")" "\$ORIGIN"

echo "== The program"
check_program "$prefix"

echo "== The headers need no other library's"
printf '#include "%s"\n' "$prefix"/include/fieldstep/*.h | grep -v bullet_fields.h >headers.cpp
"$CXX" -std=c++20 -I"$prefix/include" -M headers.cpp >headers.d
if grep -E '/(xsimd|xxhash|toml|tbb|oneapi|nlohmann|LinearMath)' headers.d; then fail "a header includes those"; fi

echo "== find_package"
configure consumer consumer-build -DCMAKE_PREFIX_PATH="$prefix" \
  -DCMAKE_DISABLE_FIND_PACKAGE_xsimd=ON -DCMAKE_DISABLE_FIND_PACKAGE_tomlplusplus=ON
grep -F "fieldstep_DIR:PATH=$lib/" consumer-build/CMakeCache.txt || fail "another fieldstep was found"
build_and_test consumer-build

# find_with LANGUAGES REQUEST [CMAKE OPTIONS] prints the targets that find_package gives, or its error.
find_with() {
  configure finder "finder-$1" -DCMAKE_PREFIX_PATH="$prefix" -DLANGUAGES="$1" -DREQUEST="$2" \
    -DCMAKE_DISABLE_FIND_PACKAGE_TBB=OFF "${@:3}" 2>&1 | tr -s ' \n' '  ' || true
}
# expect_found TEXT LANGUAGES REQUEST [CMAKE OPTIONS]
expect_found() {
  local output
  output=$(find_with "${@:2}")
  [[ $output == *"$1"* ]] || fail "find_package(fieldstep $3) did not give '$1', but: $output"
}
no_tbb=-DCMAKE_DISABLE_FIND_PACKAGE_TBB=ON
expect_found "Targets: fieldstep scene c." CXX ""
expect_found "Targets: fieldstep." CXX "$version EXACT COMPONENTS fieldstep"
expect_found "Targets: fieldstep scene." CXX "COMPONENTS scene OPTIONAL_COMPONENTS absent"
expect_found '"absent" cannot be used. This package has only: fieldstep, ' CXX "COMPONENTS absent"
expect_found 'compatible with requested version "999"' CXX 999
if ((with_tbb)); then
  expect_found "dependency TBB could not be found" CXX "COMPONENTS scene" $no_tbb
  expect_found "Targets: c." CXX "COMPONENTS c OPTIONAL_COMPONENTS scene" $no_tbb
fi

if ((with_bullet)); then
  echo "== Bullet, on request"
  cp "$source_dir/examples/bullet/moon.cpp" .
  without_bullet() { PKG_CONFIG_LIBDIR=$work PKG_CONFIG_PATH='' "$@"; }
  without_bullet expect_found "Targets: fieldstep scene c." CXX ""
  without_bullet expect_found "No Bullet in double precision" CXX "COMPONENTS bullet"
  expect_found "Targets: fieldstep bullet." CXX "COMPONENTS bullet"
  build_and_test finder-CXX
fi

echo "== A project in C alone, without TBB's development files"
expect_found "It is C++, which this project has not enabled." C "COMPONENTS scene"
expect_found "Targets: c." C "" $no_tbb
build_and_test finder-C

echo "== pkg-config"
export PKG_CONFIG_PATH=$lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
# compile PACKAGE COMMAND...
compile() {
  local flags
  expect "the version of $1" "$("$PKG_CONFIG" --modversion "$1")" "$version"
  # shellcheck disable=SC2162  # pkg-config escapes spaces with backslashes.
  read -a flags < <("$PKG_CONFIG" --cflags --libs "$1")
  "${@:2}" "${flags[@]}" -o "$1-user"
}
compile fieldstep "$CXX" -std=c++20 consumer/leaf.cpp
compile fieldstep-scene "$CXX" -std=c++20 consumer/leaf_from_scene.cpp
compile fieldstep-c "$CC" -std=c99 consumer/leaf_in_c.c -Wl,-rpath,"$lib"
./fieldstep-user
./fieldstep-scene-user consumer/leaf.toml
./fieldstep-c-user consumer/leaf.toml
if ((with_bullet)); then
  compile fieldstep-bullet "$CXX" -std=c++20 moon.cpp
  ./fieldstep-bullet-user
fi
