// Loops that run on all cores.
#pragma once

#include <cstddef>
#include <functional>

namespace escapade {

// The cores that this process may run on; at least 1.
unsigned core_count();

// Calls body(0) to body(count - 1), starting them in that order, and returns when all have ended. After a call throws,
// no more are started and the first exception is rethrown here. Loops may nest, and threads may run loops at once.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace escapade
