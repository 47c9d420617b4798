#!/usr/bin/env bash
# Gives the build's check of the module order a tree that keeps it, and trees that break it.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# check FILE HEADER LINKED_MODULE
check() {
  local module=${1%%/*}
  rm -rf "${module:?}"
  mkdir -p "$(dirname "$1")"
  echo "#include \"$2\"" >"$1"
  cmake -DROOT="$work" -DFOLDER="$work/$module" -DVISIBLE="/usr/include;$work/$3/include" \
    -P "$source_dir/cmake/check_includes.cmake" 2>said
}

# refuses WORDS FILE HEADER LINKED_MODULE
refuses() {
  if check "${@:2}"; then fail "$3 was allowed in $2"; fi
  tr -s ' \n' ' ' <said | grep -qF "$1" || fail "the message is $(cat said)"
}

check arcade/src/a.cpp kernel/src/threads/parallel.h kernel
check kernel/src/step/a.cpp kernel/src/state/b.h layouts
refuses "does not lend" arcade/src/a.cpp kernel/src/state/b.h kernel
refuses "a later room" kernel/src/state/a.cpp kernel/src/step/b.h layouts
refuses "none of the kernel's rooms" kernel/src/a.cpp layouts/src/b.h layouts
refuses "public API" bindings/c/a.cpp kernel/src/state/world_state.h kernel
refuses "may not use" arcade/src/a.cpp facade/src/b.h kernel
refuses "may not use" arcade/src/a.h ../../scene/src/b.h kernel
refuses "is public" arcade/include/fieldstep/a.h arcade/src/b.h kernel
refuses "arcade links scene" arcade/src/a.cpp scene/src/b.h scene
