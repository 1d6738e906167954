// Names the number types that kernels iterate in.
#pragma once

namespace escapade {

enum class Precision { Double, Single };

}  // namespace escapade
