// Draws the page's pictures on one engine, and lets the latest request cancel the work in hand.
#pragma once

#include <mutex>
#include <nlohmann/json.hpp>

#include "api/engine.hpp"

namespace escapade {

// A scene is drawn small, then with one sample a pixel, and then with all its samples.
enum class Quality { Coarse, Full, Fine };
constexpr std::array<Named<Quality>, 3> quality_names{
    {{"coarse", Quality::Coarse}, {"full", Quality::Full}, {"fine", Quality::Fine}}};

struct Drawing {
  Scene scene;  // It has its survey.
  nlohmann::ordered_json figures;
  std::string png;
};

// Any thread may call a viewer. Its long members throw Stopped when another has been called since.
class Viewer {
 public:
  explicit Viewer(Execution execution);

  // Draws the scene at this quality, or at a higher one if that takes no iteration.
  Drawing draw(const Scene& scene, Quality least);
  // Draws where lanes idle under this order and schedule, and times them.
  Drawing draw_idle_lanes(const Scene& scene, const std::map<std::string, std::string>& ordering);
  // Tells whether the orbit of the scene's center lasts to the limit. This is a part of the work that has the progress.
  bool is_center_inside(Scene scene, std::uint64_t limit, const Progress& progress);
  // Cancels the work in hand, and gives the progress of the work that follows it.
  Progress take_over();
  // Tells which stage is running, and what share of it is done.
  nlohmann::ordered_json status();

 private:
  template <class Work>
  auto in_turn(const Work& work);
  Quality best_without_iteration(const Job& job);

  Execution execution_;
  std::mutex status_mutex_;  // It guards the next three members.
  std::stop_source latest_;
  std::string stage_;
  double share_ = 0;
  std::atomic<bool> is_compiling_ = false;
  std::mutex engine_mutex_;  // It guards the rest.
  std::vector<std::string> warnings_;
  Engine engine_;
};

}  // namespace escapade
