// Steps z² + c on a device, with the kernels of kernels/reference/square.cl.
#include "device/buffer.hpp"
#include "device/launch.hpp"
#include "reference/steppers/digit_stepper.hpp"

namespace escapade {
namespace {

constexpr std::uint32_t most_batch_steps = 1024;
// A batch is long enough to hide the wait for its results, and no longer, since part of it may be taken in vain.
constexpr Milliseconds batch_time{2};
constexpr std::uint32_t most_square_group = 256;

// The FFT's points lie in a matrix. Each kernel has about a group for each compute unit of a large GPU, where the
// length allows that.
struct PointMatrix {
  cl_int row_bits = 0, column_bits = 0;

  explicit PointMatrix(DigitFormat format) {
    const auto bits = static_cast<cl_int>(std::bit_width(2 * format.count - 1));
    row_bits = std::max(std::min((bits - 1) / 2, 7), bits - 11);
    column_bits = bits - row_bits;
  }
  [[nodiscard]] std::size_t points() const { return std::size_t{1} << (row_bits + column_bits); }
  [[nodiscard]] std::size_t row_points() const { return std::size_t{1} << column_bits; }
  [[nodiscard]] std::size_t tile_points() const { return std::size_t{1} << (row_bits + TILE_BITS); }
  [[nodiscard]] std::size_t local_points() const { return std::max(row_points(), tile_points()); }
};

// Also tells whether the program has PTX, which an older GPU's compiler refuses.
std::pair<cl::Program, bool> square_program(Device& device) {
  const auto build = [&](bool has_ptx) {
    ProgramSource source;
    source.define("DOUBLE_PRECISION", 1)
        .define("HAS_PTX", has_ptx)
        .include("common/real.cl")
        .include("reference/square.cl");
    return std::pair(device.program(source), has_ptx);
  };
  try {
    if (device.info().has_ptx) return build(true);
  } catch (const BuildFailure&) {
    // The portable form follows.
  }
  return build(false);
}

// A kernel's arguments are set once, since a step is so short that setting them would take longer.
struct SquareKernel {
  cl::Kernel kernel;
  std::size_t groups = 0, group = 0;
  cl_uint arguments = 0;  // So many are set.

  void queue(const cl::CommandQueue& queue) const {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, groups * group, group);
  }
};

// The device runs a batch of steps ahead of its caller, and sends back only their leading digits. To give all the
// digits of a z within the batch, it takes the steps up to there again.
class DeviceStepper final : public DigitStepper {
 public:
  DeviceStepper(const Device& device, const BigComplex& c, DigitFormat format, SpinPool& pool,
                std::optional<unsigned> resident_groups)
      : DigitStepper(c, format, pool), device_(device.with_new_queue()) {
    const PointMatrix matrix(format);
    const auto [program, has_ptx] = square_program(device_);
    // Only PTX has a fence that is known to hold between groups.
    const std::size_t most_resident = resident_groups.value_or(has_ptx ? 2 * device.info().compute_units : 0);
    const auto points = [&](std::size_t count) { return device_.allocate(count * sizeof(cl_double2)); };
    start_ = points(format.count);
    digits_ = points(format.count);
    leads_buffer_ = device_.allocate((most_batch_steps + 2) * sizeof(LeadingDigits));
    buffers_ = {upload(device_, splitting_roots(1, matrix.points())),
                upload(device_, interleaved(c_)),
                digits_,
                points(matrix.points()),
                points(matrix.points()),
                leads_buffer_,
                device_.allocate(sizeof(cl_uint))};
    const std::size_t group = std::min(most_square_group, device_.group_limit(program));
    const auto kernel = [&](const char* name, std::size_t groups, std::size_t tile, const auto&... more) {
      SquareKernel made{cl::Kernel(program, name), groups, group};
      set_argument(
          made.kernel, made.arguments,
          std::tuple(matrix.row_bits, matrix.column_bits, static_cast<cl_uint>(format.count),
                     power_of_two(format.digit_bits), cl::Local(tile * sizeof(cl_double2)), buffers_, more...));
      return made;
    };
    const std::size_t tiles = divide_up(matrix.row_points(), OWN_COLUMNS);
    start_columns_ = kernel("start_columns", tiles, matrix.tile_points(), start_);
    carry_columns_ = kernel("carry_columns", tiles, matrix.tile_points());
    square_rows_ = kernel("square_rows", (1U << matrix.row_bits) + 1, matrix.row_points());
    take_steps_ =
        kernel("take_steps", std::min(most_resident, std::max(tiles, square_rows_.groups)), matrix.local_points());
  }

  void move_to(const BigComplex& z, std::size_t phase) override {
    leads_.clear();
    DigitStepper::move_to(z, phase);
  }

  bool write_entry(FloatExp* entry) override {
    if (leads_.empty()) return DigitStepper::write_entry(entry);
    return write_rounded(entry, leads_[taken_]);
  }

  void step() override {
    if (taken_ + 1 >= leads_.size()) run_batch();
    if (leads_[taken_ + 1].is_doubtful != 0) {
      download();
      DigitStepper::step();
    } else {
      ++taken_;
    }
  }

  [[nodiscard]] BigComplex position() override {
    download();
    return DigitStepper::position();
  }

  void archive(Archive& archive, std::size_t phase) override {
    download();
    DigitStepper::archive(archive, phase);
  }

 private:
  static std::vector<std::complex<double>> interleaved(const ComplexDigits& z) {
    std::vector<std::complex<double>> digits(z.format().count);
    for (std::size_t i = 0; i < digits.size(); ++i) digits[i] = {z.re.data()[i], z.im.data()[i]};
    return digits;
  }

  // Takes steps from the batch's start, and reads their leading digits.
  void take_steps(std::size_t steps) {
    cl::CommandQueue& queue = device_.queue();
    start_columns_.queue(queue);
    if (take_steps_.groups > 0) {
      take_steps_.kernel.setArg(take_steps_.arguments, static_cast<cl_uint>(steps));
      take_steps_.queue(queue);
    } else {
      for (std::size_t step = 0; step < steps; ++step) {
        square_rows_.queue(queue);
        carry_columns_.queue(queue);
      }
      square_rows_.queue(queue);  // This launch is needed only for the leading digits that it notes.
    }
    leads_.resize(steps + 1);
    read_buffer(queue, leads_buffer_, std::span(leads_));
    if (leads_.front().is_doubtful == 0) return;
    take_steps_.groups = 0;  // The groups did not all run at once.
    take_steps(steps);
  }

  // Batches start short again after a download, since a caller that needs all the digits once may soon do so again.
  void run_batch() {
    const Stopwatch running;
    if (leads_.empty()) {
      write_buffer(device_, start_, interleaved(z_));
      batch_steps_ = 1;
    } else {
      device_.queue().enqueueCopyBuffer(digits_, start_, 0, 0, z_.format().count * sizeof(cl_double2));
    }
    take_steps(batch_steps_);
    taken_ = 0;
    if (running.elapsed() < batch_time) batch_steps_ = std::min(2 * batch_steps_, most_batch_steps);
  }

  // Ends the batch, and brings the current z to the host.
  void download() {
    if (leads_.empty()) return;
    if (taken_ > 0 && taken_ + 1 < leads_.size()) take_steps(taken_);
    const auto digits = read_buffer<std::complex<double>>(device_, taken_ > 0 ? digits_ : start_, z_.format().count);
    for (std::size_t i = 0; i < digits.size(); ++i) {
      z_.re.data()[i] = digits[i].real();
      z_.im.data()[i] = digits[i].imag();
    }
    leads_.clear();
  }

  Device device_;
  cl::Buffer start_, digits_, leads_buffer_;
  std::tuple<cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer> buffers_;
  SquareKernel start_columns_, square_rows_, carry_columns_, take_steps_;
  std::vector<LeadingDigits> leads_;  // The current z is the host's while this is empty, and else leads_[taken_].
  std::size_t taken_ = 0;
  std::uint32_t batch_steps_ = 1;
};

}  // namespace

std::unique_ptr<Stepper> device_stepper(Device& device, const BigComplex& c, DigitFormat format, SpinPool& pool,
                                        std::optional<unsigned> resident_groups) {
  if (PointMatrix(format).local_points() * sizeof(cl_double2) >= device.info().local_memory) return nullptr;
  return std::make_unique<DeviceStepper>(device, c, format, pool, resident_groups);
}

}  // namespace escapade
