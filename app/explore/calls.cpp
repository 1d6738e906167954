#include "explore/calls.hpp"

#include "explore/clicks.hpp"
#include "explore/edits.hpp"
#include "explore/shell.hpp"
#include "minibrot/skew.hpp"
#include "scene/look_settings.hpp"
#include "scene/scene_file.hpp"
#include "scene/settings.hpp"

namespace escapade {
namespace {

using Reply = nlohmann::ordered_json;

// A message is a line of JSON, and then the bytes of any file.
struct Message {
  nlohmann::json head;
  std::string_view bytes;

  explicit Message(std::string_view body) {
    constexpr int deepest_json = 4;
    const std::size_t end = std::min(body.find('\n'), body.size());
    head = nlohmann::json::parse(body.substr(0, end), [](int depth, auto /*event*/, const auto& /*value*/) {
      if (depth > deepest_json) throw InputError("the request is not as the page sends it: it is nested too deeply");
      return true;
    });
    bytes = body.substr(std::min(end + 1, body.size()));
  }
};

std::string message_of(const Reply& head, std::string_view bytes = {}) {
  return head.dump(-1, ' ', false, Reply::error_handler_t::replace).append("\n").append(bytes);
}

// The page shows these values, and hands the scene back as it is.
Reply state_of(const Scene& scene) {
  Scene placed = scene;
  placed.framing = restated(framing_with_home(scene));
  Reply values;
  for (const Setting<Scene>& row : scene_settings()) values[std::string(row.name)] = text_of(row.print(placed));
  values["look"] = scene.look.layers.empty() ? "plain" : built_in_name_of(scene.look);
  return {{"scene", to_toml(scene)},
          {"values", values},
          {"depth", to_decimal(BigFloat(placed.framing.zoom.value(), 64), 3).text()},
          {"uses_palette", shader_of(scene.look, true).uses_scene_palette}};
}

// Making the next scene cancels the work in hand. One that cannot be drawn is refused here, so that the page stays on
// the one before.
std::string next_state(Viewer& viewer, const std::function<Scene(const Progress&, const Warn&)>& make) {
  std::vector<std::string> warnings;
  const Progress progress = viewer.take_over();
  const Scene scene =
      with_stretch_resolved(make(progress, [&](std::string_view text) { warnings.emplace_back(text); }), progress);
  std::ignore = job_of(scene);
  return message_of({{"state", state_of(scene)}, {"warnings", warnings}});
}

std::string message_of(const Drawing& drawing) {
  Reply head = drawing.figures;
  head["state"] = state_of(drawing.scene);
  return message_of(head, drawing.png);
}

Reply description_of(const Scene& first, bool keeps_limit) {
  Reply settings;
  for (const Setting<Scene>& row : scene_settings())
    settings.push_back({{"name", row.name}, {"group", row.group}, {"form", row.form}, {"help", row.help}});
  Reply palettes;
  for (const Palette& palette : built_in_palettes())
    palettes.push_back({{"name", palette.name}, {"keys", key_texts(palette)}});
  return {{"scene", to_toml(first)},
          {"keeps_limit", keeps_limit},
          {"settings", settings},
          {"formulas", formula_names()},
          {"looks", names_in(look_files())},
          {"palettes", palettes},
          {"orders", names_in(order_names)},
          {"schedules", names_in(schedule_names)},
          {"most_pixels", most_page_pixels},
          {"longest_side", longest_page_side},
          {"most_bytes", most_request_bytes}};
}

std::string edit(Viewer& viewer, const Message& request) {
  return next_state(viewer, [&](const Progress&, const Warn& warn) { return edited_scene(request.head, warn); });
}

std::string go(Viewer& viewer, const Message& request) {
  return next_state(viewer, std::bind_front(scene_near, std::ref(viewer), std::cref(request.head)));
}

std::string drop(Viewer& viewer, const Message& request) {
  return next_state(
      viewer, [&](const Progress&, const Warn& warn) { return dropped_scene(request.head, request.bytes, warn); });
}

std::string draw(Viewer& viewer, const Message& request) {
  const auto name = request.head.at("quality").get<std::string>();
  return message_of(viewer.draw(edited_scene(request.head),
                                with_context("quality", [&] { return parse_name(quality_names, name); })));
}

std::string draw_lanes(Viewer& viewer, const Message& request) {
  const nlohmann::json& head = request.head;
  return message_of(viewer.draw_idle_lanes(edited_scene(head), {{"order", head.at("order").get<std::string>()},
                                                                {"schedule", head.at("schedule").get<std::string>()}}));
}

std::string commands(Viewer& /*viewer*/, const Message& request) {
  Scene scene = edited_scene(request.head);
  std::ignore = job_of(scene);
  Reply reply{{"render", shell_command("render", scene) + " -o picture.png"}};
  // A movie has the usual size, since most codecs refuse the odd one of a window.
  scene.framing = restated(scene.framing);
  scene.framing.resize(view_of({}).size);
  reply["zoom"] = shell_command("zoom", scene) + " -o zoom.mp4";
  reply["key"] = shell_command("info", scene);
  return message_of(reply);
}

}  // namespace

Calls calls_of(Viewer& viewer, const Scene& first, bool keeps_limit) {
  const auto call = [&viewer](std::string (*reply)(Viewer&, const Message&)) {
    return [&viewer, reply](std::string_view body) { return reply(viewer, Message(body)); };
  };
  return {{"describe", [text = message_of(description_of(first, keeps_limit))](std::string_view) { return text; }},
          {"status", [&viewer](std::string_view) { return message_of(viewer.status()); }},
          {"edit", call(edit)},
          {"go", call(go)},
          {"drop", call(drop)},
          {"draw", call(draw)},
          {"lanes", call(draw_lanes)},
          {"commands", call(commands)}};
}

}  // namespace escapade
