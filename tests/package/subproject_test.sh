#!/usr/bin/env bash
# Configures a host that sets no option of fieldstep. host/CMakeLists.txt has most of the checks.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

cp -r "$source_dir/tests/package/host" .
cp "$source_dir/examples/consumer/leaf.cpp" host
configure host build -DFIELDSTEP_SOURCE="$source_dir" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

check_host_flags build "$work/host"
expect "the host's count of tests" "$(ctest --test-dir build --show-only | tail -n 1)" "Total Tests: 0"
expect "what CPack and CTest wrote" "$(find build -name 'CPack*' -o -name 'Dart*')" ""
cmake --install build --prefix installed
[[ ! -e installed ]] || fail "fieldstep joined the host's install unasked"
