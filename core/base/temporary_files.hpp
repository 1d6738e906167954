// The named drafts that exist at this moment, so that a process that is told to stop can remove them.
#pragma once

#include <filesystem>

namespace escapade {

// Call before the file is made.
void note_temporary_file(const std::filesystem::path& temporary);
void forget_temporary_file(const std::filesystem::path& temporary);
// Removes every draft, and holds up any thread that would make another. The process must end next.
void remove_temporary_files();

}  // namespace escapade
