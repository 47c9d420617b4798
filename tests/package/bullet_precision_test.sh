#!/usr/bin/env bash
# One installation serves hosts of both of Bullet's precisions, and refuses each mixture of them.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$build_dir" --prefix fieldstep --component development >/dev/null
cp -r "$source_dir/tests/package/finder" "$source_dir/examples/bullet/moon.cpp" .

echo "== find_package"
configure finder build -DLANGUAGES=CXX -DCMAKE_PREFIX_PATH="$work/fieldstep" \
  -DREQUEST="COMPONENTS bullet bullet32" | grep -F "Targets: fieldstep bullet bullet32."
build_and_test build

echo "== A host's own Bullet decides"
cat >single.cmake <<END
foreach(name BulletDynamics BulletCollision LinearMath)
  add_library(\${name} SHARED IMPORTED)
  set_target_properties(\${name} PROPERTIES
    IMPORTED_LOCATION $("$PKG_CONFIG" --variable libdir bullet)/lib\${name}.so
    INTERFACE_INCLUDE_DIRECTORIES $("$PKG_CONFIG" --variable includedir bullet))
endforeach()
END
with_own() {
  configure finder own --fresh -DLANGUAGES=CXX -DCMAKE_PREFIX_PATH="$work/fieldstep" \
    -DCMAKE_PROJECT_finder_INCLUDE="$work/single.cmake" -DREQUEST="COMPONENTS $1" 2>&1 | tr -s ' \n' '  '
}
output=$(with_own bullet) && fail "a Bullet in single precision was taken for one in double"
[[ $output == *"use the component bullet32"* ]] || fail "it was told: $output"
with_own bullet32 >/dev/null

echo "== pkg-config, and mixtures"
export PKG_CONFIG_PATH=$work/fieldstep/$lib_dir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
cat >host.cpp <<END
#include <cstdio>
#include <fieldstep/bullet_fields.h>
int main() try {
  alignas(16) static char world[1];  // A mixture is refused before the world is touched.
  const fieldstep::BulletFields fields(*reinterpret_cast<btDiscreteDynamicsWorld*>(world));
  std::puts("taken");
} catch (const std::exception& error) {
  std::puts(error.what());
}
END
# expect_told TEXT COMPILED_AS LINKED_WITH [BULLET THAT IS LINKED FIRST]
expect_told() {
  local flags
  read -ra flags <<<"$("$PKG_CONFIG" --cflags "$2") ${4:+-Wl,--no-as-needed $("$PKG_CONFIG" --libs "$4")} \
    $("$PKG_CONFIG" --libs "$3")"
  "$CXX" -std=c++20 host.cpp "${flags[@]}" -o host
  [[ $(./host) == *"$1"* ]] || fail "with ${*:2}, it was told: $(./host)"
}
expect_told taken fieldstep-bullet32 fieldstep-bullet32
expect_told "compiled without BT_USE_DOUBLE_PRECISION" fieldstep-bullet32 fieldstep-bullet
expect_told "compiled with BT_USE_DOUBLE_PRECISION" fieldstep-bullet fieldstep-bullet32
expect_told "library of the other precision" fieldstep-bullet fieldstep-bullet bullet
expect_told "library of the other precision" fieldstep-bullet32 fieldstep-bullet32 bullet-float64
