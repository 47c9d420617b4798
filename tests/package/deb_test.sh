#!/usr/bin/env bash
# Looks into the Debian package, without installing it.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

pack DEB
deb=fieldstep_${version}_$(dpkg --print-architecture).deb
dpkg-deb --info "$deb"
dpkg-deb --raw-extract "$deb" root

expect "the package" "$(dpkg-deb --show --showformat "\${Package} \${Version}" "$deb")" "fieldstep $version"
expect "the owner of the files" "$(dpkg-deb --contents "$deb" | cut -d ' ' -f 2 | sort -u)" root/root

depends=$(dpkg-deb --field "$deb" Depends | tr , '\n' | awk '{print $1}' | LC_ALL=C sort | xargs)
needed="libc6 libgcc-s1 libstdc++6"
((!with_tbb)) || needed+=" libtbb-dev libtbb12"
expect "Depends" "$depends" "$needed"
grep -q '^libfieldstep_c [0-9]' root/DEBIAN/shlibs || fail "the C library is not in shlibs"
grep -rq ldconfig root/DEBIAN || fail "ldconfig would not be run"

DESTDIR=$work/installed cmake --install "$build_dir" --prefix /usr >/dev/null
rm -r root/DEBIAN
find installed -name libfieldstep_mpi.so -delete  # It would make the package depend on an MPI.
expect "the list of files" "$(files_under root)" "$(files_under installed)"
check_program "$work/root/usr"
