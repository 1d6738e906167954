// Ends the process at once, and cleanly, on Ctrl-C and its kin.
#pragma once

namespace escapade {

// Call before any other thread starts, so that they all leave these signals to the watcher.
void watch_for_signals();

}  // namespace escapade
