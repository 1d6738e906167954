#include "sequence/sequence_report.hpp"

#include <nlohmann/json.hpp>

namespace escapade {

std::string to_json(const SequenceReport& report) {
  nlohmann::ordered_json json = json_of(report.whole);
  const double seconds = Seconds(report.whole.total).count();
  if (report.devices.empty()) {
    // No frame was missing, so nothing was planned.
    for (const char* key : {"order", "schedule", "access", "kernel", "method", "precision"}) json.erase(key);
  }
  json["reuse"] = report.reuse;
  json["batch"] = report.batch;
  json["frames_rendered"] = report.frames_rendered;
  json["frames_per_second"] = seconds > 0 ? static_cast<double>(report.frames_rendered) / seconds : 0;
  json["strips_computed"] = report.strips_computed;
  json["strips_loaded"] = report.strips_loaded;
  json["devices"] = json["frames"] = nlohmann::ordered_json::array();
  for (const auto& [name, frames, strips] : report.devices) {
    json["devices"].push_back({{"name", name}, {"frames", frames}, {"strips", strips}});
  }
  for (const FrameReport& frame : report.frames) {
    json["frames"].push_back({{"frame", frame.frame},
                              {"zoom", frame.zoom.text()},
                              {"max_iter", frame.max_iter},
                              {"method", method_name(frame.method)},
                              {"device", frame.device},
                              {"iterations", json_of(frame.steps.iterations)},
                              {"steps_taken", json_of(frame.steps.taken)},
                              {"compute_ms", frame.compute.count()},
                              {"color_ms", frame.color.count()},
                              {"encode_ms", frame.encode.count()}});
  }
  return text_of(json);
}

}  // namespace escapade
