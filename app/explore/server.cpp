#include "explore/server.hpp"

#include <httplib.h>
#include <sys/random.h>

#include <nlohmann/json.hpp>

#include "base/names.hpp"
#include "base/progress.hpp"
#include "device/opencl_error.hpp"

namespace escapade {
namespace {

constexpr const char* loopback = "127.0.0.1";
// Each connection that a browser keeps open holds a thread, and a tab has up to six.
constexpr std::size_t server_threads = 24;

enum HttpStatus { BadRequest = 400, Forbidden = 403, NotFound = 404, Conflict = 409, TooLarge = 413, Failure = 500 };

constexpr auto content_types = std::to_array<Named<const char*>>({{".html", "text/html; charset=utf-8"},
                                                                  {".css", "text/css; charset=utf-8"},
                                                                  {".js", "text/javascript; charset=utf-8"},
                                                                  {".svg", "image/svg+xml"}});

std::string random_token() {
  std::array<std::uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0) throw RunError("the system gives no random numbers for the token");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

// The time that this takes does not tell how much of a guess was right.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  unsigned differences = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) differences |= static_cast<unsigned char>(text[i] ^ secret[i]);
  return differences == 0;
}

// A tunnel may have any port.
bool names_loopback(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  const bool has_port = colon != std::string_view::npos && number_in<std::uint16_t>(authority.substr(colon + 1));
  const std::string host = lower_case(has_port ? authority.substr(0, colon) : authority);
  return host == loopback || host == "localhost" || host == "[::1]";
}

// Another site can reach this port through its visitor's browser, and by DNS rebinding under a name of its own.
std::optional<std::string_view> objection_to(const httplib::Request& request, std::string_view root) {
  constexpr std::string_view scheme = "http://";
  if (request.get_header_value_count("Host") != 1 || !names_loopback(request.get_header_value("Host")))
    return "this page is served only as localhost or 127.0.0.1; from another machine, use ssh -L";
  const std::string origin = request.get_header_value("Origin");
  if (request.has_header("Origin") && !(origin.starts_with(scheme) && names_loopback(origin.substr(scheme.size()))))
    return "requests from other sites are refused";
  if (!starts_with_secret(request.path, root))
    return "the token is missing or wrong; open the URL that escapade printed";
  return std::nullopt;
}

void refuse(httplib::Response& response, HttpStatus status, std::string_view message) {
  response.status = status;
  response.set_content(std::string(message), "text/plain; charset=utf-8");
}

void answer(httplib::Response& response, const std::function<std::string()>& call) {
  try {
    response.body = call();
    // The library would spend longer compressing a reply of a text type than the call took.
    response.set_header("Content-Type", "application/octet-stream");
  } catch (const InputError& error) {
    refuse(response, BadRequest, error.what());
  } catch (const nlohmann::json::exception& error) {
    refuse(response, BadRequest, fmt::format("the request is not as the page sends it: {}", error.what()));
  } catch (const Stopped& error) {
    refuse(response, Conflict, error.what());
  } catch (const std::exception& error) {
    refuse(response, Failure, describe(error));
  }
}

// The library's own limit covers neither a body in chunks nor a compressed one.
void answer_post(const Calls& calls, const httplib::Request& request, httplib::Response& response,
                 const httplib::ContentReader& read) {
  if (request.is_multipart_form_data()) return refuse(response, BadRequest, "the page sends no forms");
  std::string body;
  const bool is_whole = read(
      [&](const char* bytes, std::size_t count) { return body.append(bytes, count).size() <= most_request_bytes; });
  if (!is_whole)
    return refuse(response, TooLarge, fmt::format("the request is cut off, or over {} MiB", most_request_bytes >> 20));
  const auto call = calls.find(request.matches[1].str());
  if (call == calls.end()) return refuse(response, NotFound, "there is no such call");
  answer(response, [&] { return call->second(body); });
}

void answer_get(const httplib::Request& request, httplib::Response& response) {
  const std::string name = request.matches[1].length() == 0 ? "index.html" : request.matches[1].str();
  const auto file = std::ranges::find(page_files(), name, &EmbeddedFile::name);
  if (file == page_files().end()) return refuse(response, NotFound, "there is no such page");
  response.set_content(std::string(file->text), row_for_extension(content_types, name)->value);
}

void configure(httplib::Server& server) {
  server.new_task_queue = [] { return std::make_unique<httplib::ThreadPool>(server_threads).release(); };
  server.set_tcp_nodelay(true).set_keep_alive_max_count(SIZE_MAX).set_payload_max_length(most_request_bytes);
  // The library's default, SO_REUSEPORT, would let a second process take a share of this port's requests.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
}

}  // namespace

void serve(std::uint16_t port, const Calls& calls, const std::function<void(const std::string& url)>& on_listening) {
  const std::string root = fmt::format("/{}/", random_token());
  httplib::Server server;
  configure(server);
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    if (const auto objection = objection_to(request, root)) {
      refuse(response, Forbidden, *objection);
    } else if (request.method != "GET" && request.method != "POST") {
      refuse(response, BadRequest, "the page uses only GET and POST");
    } else {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Get(root + "(.*)", answer_get);
  server.Post(root + "(.*)", httplib::Server::HandlerWithContentReader(std::bind_front(answer_post, std::cref(calls))));

  const int bound = port == 0 ? server.bind_to_any_port(loopback) : server.bind_to_port(loopback, port) ? port : -1;
  if (bound < 0) throw InputError("--port {}: it is in use or reserved; choose another, or 0 for a free one", port);
  on_listening(fmt::format("http://{}:{}{}", loopback, bound, root));
  if (!server.listen_after_bind()) throw RunError("the server can take no more connections; start it again");
}

}  // namespace escapade
