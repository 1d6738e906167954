// The named drafts that exist at this moment, so that a process that is told to stop can remove them.
#pragma once

#include <filesystem>

namespace escapade {

// Call before the file is made.
void note_draft(const std::filesystem::path& draft);
void forget_draft(const std::filesystem::path& draft);
// Removes every draft, and holds up any thread that would make another. The process must end next.
void abandon_drafts();

}  // namespace escapade
