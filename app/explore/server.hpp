// Serves the page and its calls on the loopback address, to those who have the token.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "base/embedded_file.hpp"

namespace escapade {

// A request's body may have so many bytes. A picture carries its scene well within them.
constexpr std::size_t most_request_bytes = std::size_t{64} << 20;

// A call turns a request's body into a reply's. Its exceptions become messages, and the server goes on.
using Calls = std::map<std::string, std::function<std::string(std::string_view body)>, std::less<>>;

// Lists the files of app/explore/page/, which the build embeds in the binary.
std::span<const EmbeddedFile> page_files();

// Tells `on_listening` the page's URL, and serves until the process ends. Port 0 takes a free one. Throws InputError
// for a port that cannot be had.
void serve(std::uint16_t port, const Calls& calls, const std::function<void(const std::string& url)>& on_listening);

}  // namespace escapade
