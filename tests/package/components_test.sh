#!/usr/bin/env bash
# Installs each component alone, and then everything.

# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

for component in runtime development program mpi license; do
  mkdir "$component"
  cmake --install "$build_dir" --prefix "$component" --component "$component" >/dev/null
  files_under "$component" | tee "$component.txt"
done
cmake --install "$build_dir" --prefix everything >/dev/null

expect "the components together" "$(LC_ALL=C sort ./*.txt)" "$(files_under everything)"
expect "runtime" "$(sed 's/\.so\.[0-9.]*$/.so.N/' runtime.txt | uniq)" "$lib_dir/libfieldstep_c.so.N"
cmp license/share/doc/fieldstep/LICENSE "$source_dir/LICENSE"
diff -r program/share/fieldstep/scenes "$source_dir/examples/scenes"
check_program "$work/program"
modules=(layouts geometry fields kernel facade arcade scene bindings/c)
((!with_bullet)) || modules+=(bullet)
for module in "${modules[@]}"; do
  for header in "$source_dir/$module"/include/fieldstep/*.h; do
    cmp "$header" "development/include/fieldstep/${header##*/}"
  done
done
