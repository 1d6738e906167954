// Binds the library for the Python package, which spells the requests and runs these calls on threads of their own.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <escapade/escapade.hpp>
#include <mutex>

namespace escapade {
namespace {

namespace nb = nanobind;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using PointArray = nb::ndarray<const std::complex<double>, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using LevelArray = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using CountArray = nb::ndarray<std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// A control lets one thread watch and stop a call that another makes.
class Control {
 public:
  ProgressObserver observer() {
    return [this](std::string_view stage, double share) {
      const std::lock_guard lock(mutex_);
      status_ = {std::string(stage), share};
    };
  }
  std::pair<std::string, double> status() {
    const std::lock_guard lock(mutex_);
    return status_;
  }
  [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }
  void stop() { stop_.request_stop(); }

 private:
  std::mutex mutex_;
  std::pair<std::string, double> status_{"starting", 0};
  std::stop_source stop_;
};

// The array is the vector's own memory. Its property keeps the picture alive for as long as the array lives.
template <class Value>
auto array_of(std::vector<Value>& values) {
  return nb::ndarray<nb::numpy, Value, nb::ndim<1>>(values.data(), {values.size()});
}

void make_picture(Picture* self, std::uint32_t width, std::uint32_t height, unsigned depth, const LevelArray& colors,
                  std::string scene) {
  new (self) Picture{width, height, depth, {colors.data(), colors.data() + colors.size()}, {}, std::move(scene)};
}

void bind_results(nb::module_& module) {
  nb::class_<Picture>(module, "Picture")
      .def("__init__", make_picture)
      .def_ro("width", &Picture::width)
      .def_ro("height", &Picture::height)
      .def_ro("depth", &Picture::depth)
      .def_ro("scene", &Picture::scene)
      .def_ro("report", &Picture::report)
      .def_ro("warnings", &Picture::warnings)
      .def_prop_ro("colors", [](Picture& picture) { return array_of(picture.colors); })
      .def_prop_ro("counts", [](Picture& picture) { return array_of(picture.counts); })
      .def("save", &save_png, WithoutGil())
      .def("png", [](const Picture& picture) {
        const std::string bytes = [&] {
          const nb::gil_scoped_release released;
          return png_of(picture);
        }();
        return nb::bytes(bytes.data(), bytes.size());
      });
  nb::class_<DetailedPicture, Picture>(module, "DetailedPicture")
      .def_prop_ro("smooth", [](DetailedPicture& picture) { return array_of(picture.smooth); })
      .def_prop_ro("distance", [](DetailedPicture& picture) { return array_of(picture.distance); })
      .def_prop_ro("periods", [](DetailedPicture& picture) { return array_of(picture.periods); })
      .def_prop_ro("statistics", [](DetailedPicture& picture) {
        std::map<std::string, nb::ndarray<nb::numpy, float, nb::ndim<1>>> arrays;
        for (auto& [name, values] : picture.statistics) arrays.emplace(name, array_of(values));
        return arrays;
      });
  nb::class_<Outcome>(module, "Outcome").def_ro("text", &Outcome::text).def_ro("warnings", &Outcome::warnings);
}

void bind_renderer(nb::module_& module) {
  nb::class_<Renderer>(module, "Renderer")
      .def(nb::init<const std::string&>(), WithoutGil())
      .def(
          "render",
          [](Renderer& self, const RenderRequest& request, bool with_distance, Control& control) {
            return self.render_detailed(request, with_distance ? Distances::Always : Distances::IfComputed,
                                        control.observer(), control.token());
          },
          WithoutGil())
      .def(
          "iterate",
          [](Renderer& self, const RenderRequest& request, const PointArray& points, std::size_t row_length,
             const CountArray& counts, Control& control) {
            return self.iterate(request, {points.data(), points.size()}, row_length, {counts.data(), counts.size()},
                                control.observer(), control.token());
          },
          WithoutGil())
      .def(
          "compare",
          [](Renderer& self, const RenderRequest& request, Control& control) {
            return self.compare(request, control.observer(), control.token());
          },
          WithoutGil())
      .def(
          "find",
          [](Renderer& self, const RenderRequest& request, Control& control) {
            return self.find(request, control.observer(), control.token());
          },
          WithoutGil())
      .def(
          "zoom",
          [](Renderer& self, const RenderRequest& request, const FrameReceiver& receiver, Control& control) {
            return self.zoom(request, receiver, control.observer(), control.token());
          },
          WithoutGil());
}

void bind(nb::module_& module) {
  module.attr("version") = ESCAPADE_VERSION;
  // A call that is still running at exit holds its objects, which is no leak.
  nb::set_leak_warnings(false);
  const nb::exception<BadInput> bad_input(module, "BadInput", PyExc_ValueError);
  const nb::exception<FailedRun> failed_run(module, "FailedRun", PyExc_RuntimeError);
  nb::class_<RenderRequest>(module, "Request")
      .def(nb::init<std::vector<std::filesystem::path>, std::string, std::map<std::string, std::string>>());
  nb::class_<Control>(module, "Control").def(nb::init<>()).def("status", &Control::status).def("stop", &Control::stop);
  bind_results(module);
  bind_renderer(module);
}

}  // namespace
}  // namespace escapade

NB_MODULE(_native, module) { escapade::bind(module); }  // NOLINT(performance-unnecessary-value-param)
