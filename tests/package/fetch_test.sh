#!/usr/bin/env bash
# Builds the consumer through FetchContent, from a repository of the source files as they are now.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# The source may have edits, or be no checkout at all, so its own repository is left alone.
unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet --bare --initial-branch=main repository.git
mkdir -p repository.git/info
find "$source_dir" -mindepth 2 -name CMakeCache.txt -printf '/%P\n' |
  sed 's/CMakeCache.txt$//' >repository.git/info/exclude
git=(git -C "$source_dir" --git-dir="$work/repository.git" --work-tree=.)
"${git[@]}" add --all
"${git[@]}" -c user.name=test -c user.email= commit --quiet --message "The working tree"

# Unoptimised, which is the quickest build.
cp -r "$source_dir/examples/consumer" .
configure consumer build -DFIELDSTEP_GIT_URL="file://$work/repository.git" -DBUILD_SHARED_LIBS=ON \
  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG= -DCMAKE_CXX_FLAGS_DEBUG= \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
check_host_flags build "$work/consumer"
expect "the host's count of tests" "$(ctest --test-dir build --show-only | tail -n 1)" "Total Tests: 3"
build_and_test build

cmake --install build --prefix installed
[[ ! -e installed ]] || fail "fieldstep joined the host's install unasked"

echo "== Installed with the host, on request"
cmake -DFIELDSTEP_INSTALL=ON build
cmake --build build
cmake --install build --prefix installed >/dev/null
[[ ! -e build/CPackConfig.cmake ]] || fail "CPack was included"
rm -r build
configure consumer again -DCMAKE_PREFIX_PATH="$work/installed"
grep -F "fieldstep_DIR:PATH=$work/installed/" again/CMakeCache.txt || fail "another fieldstep was found"
build_and_test again
