// Ends the process at once, without leaving temporary files, on SIGINT, SIGTERM and SIGHUP.
#pragma once

namespace escapade {

// Starts a thread that waits for the signals. Call it before any other thread starts, so that all others block them.
void watch_for_signals();

}  // namespace escapade
