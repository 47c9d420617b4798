#pragma once

#include <stdio.h>
#include <string.h>

/* Prints where the leaf is, and returns an exit status: 0 if every digit is the known one. */
static inline int checkLeaf(double x, double y, double z) {
  const char* known = "1.0863765209452017 2.7140198031662446 -5.8371918936154481";
  char digits[80];
  snprintf(digits, sizeof digits, "%.17g %.17g %.17g", x, y, z);
  puts(digits);
  if (strcmp(digits, known) == 0) return 0;
  fprintf(stderr, "expected %s\n", known);
  return 1;
}
