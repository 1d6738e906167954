// How long work tells of its progress.
#pragma once

#include <functional>

namespace escapade {

// Is told what share of some work is done, from 0 to 1. It may throw to end the work.
using ShareDone = std::function<void(double)>;

}  // namespace escapade
