// Declares one orbit of a reference, and its tracing.
#pragma once

#include <optional>

#include "reference/dynamics.hpp"

namespace escapade {

// An orbit's entries are numbered by their steps.
struct Orbit {
  std::uint64_t steps = 0;  // This is the number of the last entry.
  // The head has room for FIRST_ENTRY entries in front. Where there is a tail, it starts with the head's last entry.
  FloatExpArray head;
  Tail tail;
  std::vector<std::uint64_t> near_bailout;
  std::vector<FloatExp> margins;
  std::vector<std::uint64_t> dips;

  // At the end, a pixel goes on from an earlier step, or else from the origin with this index.
  std::optional<std::uint64_t> returns_to;
  std::size_t origin = 0;
  FloatExp gap_x, gap_y;
  std::array<FloatExp, 2> previous_gap;
  std::optional<std::uint64_t> limit;  // The orbit was cut at this limit.
  bool is_cached = false;              // Its steps came from the cache.
  bool took_long = false;              // So many had to be computed that they are worth keeping.
};

struct OrbitStart {
  BigComplex z;
  std::size_t phase = 0;
  bool is_center = false;         // Any other orbit starts from a critical point.
  MatrixExp derivative;           // This is the derivative of z by the pixel's offset.
  std::vector<FloatExp> columns;  // A formula's start has these own columns here.
};

OrbitStart center_start(const ReferenceRequest& request, const Dynamics& dynamics);

// The orbits of a reference are traced side by side, and share these.
struct Tracing {
  const ReferenceRequest& request;
  const Dynamics& dynamics;
  ReferenceMeans means;  // Each orbit has these to itself.
};

// Gives a key that holds all on which the entries depend.
std::string orbit_key(const Tracing& tracing, OrbitStart start);

// An orbit ends when it escapes, converges, reaches the limit, meets a critical point within the view, or repeats. The
// progress is told of its steps as `done`.
Orbit trace_orbit(const Tracing& tracing, const OrbitStart& start, const Progress& progress);

}  // namespace escapade
