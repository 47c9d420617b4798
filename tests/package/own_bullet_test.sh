#!/usr/bin/env bash
# Offers a host's own Bullet in each way, made of links to the one that pkg-config knows.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

system_lib=$("$PKG_CONFIG" --variable libdir bullet-float64)
mkdir -p own/lib own/include own/pkgconfig none
ln -s "$("$PKG_CONFIG" --variable includedir bullet-float64)" own/include/bullet
for name in BulletSoftBody BulletDynamics BulletCollision LinearMath; do
  ln -s "$system_lib/lib$name-float64.so" "own/lib/lib$name.so"
done
cat >own/pkgconfig/bullet.pc <<END
Name: bullet
Description: A host's own
Version: 3.24
Libs: -L$work/own/lib -lBulletDynamics -lBulletCollision -lLinearMath
Cflags: -DBT_USE_DOUBLE_PRECISION -I$work/own/include/bullet
END
cat >targets.cmake <<END
foreach(name BulletDynamics BulletCollision LinearMath)
  add_library(\${name} SHARED IMPORTED)
  set_target_properties(\${name} PROPERTIES IMPORTED_LOCATION $work/own/lib/lib\${name}.so
    INTERFACE_INCLUDE_DIRECTORIES $work/own/include/bullet)
endforeach()
END

cmake --install "$build_dir" --prefix fieldstep >/dev/null
cp -r "$source_dir/tests/package/finder" "$source_dir/examples/bullet/moon.cpp" .

# links_own PKG_CONFIG_FOLDER [CMAKE OPTIONS]
links_own() {
  PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$work/$1 configure finder build --fresh -DLANGUAGES=CXX \
    -DCMAKE_PREFIX_PATH="$work/fieldstep" -DREQUEST="COMPONENTS bullet" "${@:2}"
  grep -rqF own/lib build --include=build.ninja --include=link.txt || fail "another Bullet was taken"
  build_and_test build
}

links_own none -DBULLET_ROOT="$work/own"
links_own own/pkgconfig
links_own none -DCMAKE_PROJECT_finder_INCLUDE="$work/targets.cmake"
