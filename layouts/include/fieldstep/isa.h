#pragma once

#include <string_view>
#include <vector>

namespace fieldstep {

/// An instruction set that the kernels are built for. The choice changes speed, never a result.
enum class Isa { Scalar, Sse2, Avx2, Avx512, Neon };

/// "scalar", "sse2", "avx2", "avx512" or "neon".
std::string_view isaName(Isa isa);

/// The inverse of isaName, in any letter case. Throws UnsupportedIsa for another name.
Isa parseIsa(std::string_view name);

/// What this CPU can run, narrowest first.
std::vector<Isa> supportedIsas();

/// The last setIsa, or else the FIELDSTEP_ISA environment variable, or else the widest supported.
/// Throws UnsupportedIsa if the variable names one that cannot run.
Isa activeIsa();

/// Forces an instruction set for the whole process. Throws UnsupportedIsa if the CPU lacks it.
void setIsa(Isa isa);

}  // namespace fieldstep
