// Times pictures from one Renderer of the public interface: bench_library DEVICE
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <escapade/escapade.hpp>
#include <vector>

int main(int count, char** words) try {
  escapade::Renderer renderer(count > 1 ? words[1] : "auto");
  const escapade::RenderRequest valley{
      .settings = {{"center", "-0.7453,0.1127"}, {"zoom", "615"}, {"max-iter", "10000"}, {"size", "1920x1080"}}};
  std::vector<double> times(12);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    const escapade::Picture picture = renderer.render(valley);
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin() + 2, times.end());
  fmt::print(
      "  valley at 1920x1080 from one Renderer: first {:.1f} ms, second {:.1f} ms, median of ten more {:.1f} ms\n",
      times[0], times[1], times[7]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
