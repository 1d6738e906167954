// Steps the reference orbit of any formula by evaluating its graph in MPFR.
#include <array>

#include "formula/evaluate.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {
namespace {

// The Jacobian only decides where an orbit ends, so one limb is enough for it. Within 2^cancelling_exponent of a
// critical point its terms cancel, and it gets the full precision.
constexpr mpfr_prec_t rough_bits = 64;
constexpr std::int32_t cancelling_exponent = -16;

// Holds a phase's graph with a value for each node. Nodes that do not depend on Z are computed once.
struct PhaseProgram {
  Graph graph;
  ComplexNode z;
  ComplexNode next;
  std::vector<NodeId> columns;
  std::vector<NodeId> by_z;  // The Jacobian is listed by columns. A conformal one needs only the first.
  std::vector<NodeId> by_c;
  std::vector<BigFloat> values;
  std::vector<NodeId> exact_work;
  std::vector<NodeId> rough_work;
};

// Adds the nodes for the derivatives of `next` by the inputs from `first` on, and returns them.
std::vector<NodeId> jacobian_nodes(PhaseProgram& program, unsigned first, unsigned directions) {
  std::vector<NodeId> nodes;
  for (unsigned input = first; input < first + directions; ++input) {
    std::array<NodeId, 4> seeds{};
    seeds[input] = Graph::one;
    for (NodeId id : tangents(program.graph, std::array{program.next.re, program.next.im}, seeds)) nodes.push_back(id);
  }
  return nodes;
}

void list_work(PhaseProgram& program) {
  const Graph& graph = program.graph;
  std::vector<NodeId> outputs = program.columns;
  outputs.insert(outputs.end(), {program.next.re, program.next.im});
  const std::vector<unsigned> exact_uses = use_counts(graph, outputs);
  outputs = program.by_z;
  outputs.insert(outputs.end(), program.by_c.begin(), program.by_c.end());
  const std::vector<unsigned> rough_uses = use_counts(graph, outputs);

  std::vector<bool> moves(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    moves[id] = id == program.z.re || id == program.z.im ||
                std::ranges::any_of(node.operands, [&](NodeId operand) { return moves[operand]; });
    if (!moves[id]) {
      // Trimming a constant such as 2 to the bits that it needs makes products with it faster.
      mpfr_ptr value = program.values[id].get();
      mpfr_prec_round(value, std::max(rough_bits, mpfr_min_prec(value)), MPFR_RNDN);
    } else if (node.op != Op::Input && exact_uses[id] + rough_uses[id] > 0) {
      (exact_uses[id] > 0 ? program.exact_work : program.rough_work).push_back(id);
    }
  }
}

PhaseProgram program_of_phase(const PerturbedStep& phase, const Dynamics& dynamics, bool conformal) {
  PhaseProgram program{phase.step.graph, phase.step.z, phase.step.next, phase.columns};
  program.by_z = jacobian_nodes(program, 0, conformal ? 1 : 2);
  if (dynamics.c_moves) program.by_c = jacobian_nodes(program, 2, conformal ? 1 : 2);
  const std::array inputs = {BigFloat(), BigFloat(), dynamics.c.re, dynamics.c.im};
  program.values = evaluate(program.graph, inputs, dynamics.bits);
  list_work(program);
  return program;
}

MatrixExp matrix_at(const PhaseProgram& program, const std::vector<NodeId>& nodes) {
  if (nodes.empty()) return {};
  const auto at = [&](std::size_t index) { return floatexp_of(program.values[nodes[index]]); };
  return nodes.size() == 2 ? matrix_of(at(0), at(1)) : matrix_of(at(0), at(2), at(1), at(3));
}

class GraphStepper final : public Stepper {
 public:
  GraphStepper(const Perturbation& perturbation, const Dynamics& dynamics, bool conformal)
      : dynamics_(dynamics),
        critical_at_zero_(perturbation.critical_at_zero),
        spare_{BigFloat(dynamics.bits), BigFloat(dynamics.bits)} {
    for (const PerturbedStep& phase : perturbation.steps) {
      programs_.push_back(program_of_phase(phase, dynamics, conformal));
    }
  }

  void move_to(const BigComplex& z, std::size_t phase) override {
    mpfr_set(spare_.re.get(), z.re.get(), MPFR_RNDN);
    mpfr_set(spare_.im.get(), z.im.get(), MPFR_RNDN);
    enter(phase);
  }

  void write_entry(FloatExp* entry) override {
    PhaseProgram& program = programs_[phase_];
    std::vector<BigFloat>& values = program.values;
    for (NodeId id : program.exact_work) evaluate_node(program.graph[id], values, values[id]);
    const FloatExp x = *entry++ = floatexp_of(values[program.z.re]);
    const FloatExp y = *entry++ = floatexp_of(values[program.z.im]);
    std::int32_t nearest = std::max(x.exponent, y.exponent);
    if (!critical_at_zero_) {
      for (const BigComplex& point : dynamics_.critical_points[phase_]) {
        const FloatExp dx = *entry++ = difference(values[program.z.re], point.re);
        const FloatExp dy = *entry++ = difference(values[program.z.im], point.im);
        nearest = std::min(nearest, std::max(dx.exponent, dy.exponent));
      }
    }
    for (NodeId id : program.columns) *entry++ = floatexp_of(values[id]);
    near_critical_ = nearest < cancelling_exponent;
  }

  void step(MatrixExp& derivative) override {
    PhaseProgram& program = programs_[phase_];
    std::vector<BigFloat>& values = program.values;
    for (NodeId id : program.rough_work) {
      // The value was allocated at full precision, so this never reallocates.
      mpfr_set_prec(values[id].get(), near_critical_ ? dynamics_.bits : rough_bits);
      evaluate_node(program.graph[id], values, values[id]);
    }
    derivative = multiply_add(matrix_at(program, program.by_z), derivative, matrix_at(program, program.by_c));
    mpfr_set(spare_.re.get(), values[program.next.re].get(), MPFR_RNDN);
    mpfr_set(spare_.im.get(), values[program.next.im].get(), MPFR_RNDN);
    enter(phase_ + 1 == programs_.size() ? 0 : phase_ + 1);
  }

  [[nodiscard]] BigComplex position() const override {
    const PhaseProgram& program = programs_[phase_];
    return {program.values[program.z.re], program.values[program.z.im]};
  }

 private:
  // Makes the spare value the Z of a phase.
  void enter(std::size_t phase) {
    phase_ = phase;
    PhaseProgram& program = programs_[phase];
    mpfr_swap(program.values[program.z.re].get(), spare_.re.get());
    mpfr_swap(program.values[program.z.im].get(), spare_.im.get());
  }

  FloatExp difference(const BigFloat& a, const BigFloat& b) {
    mpfr_sub(difference_.get(), a.get(), b.get(), MPFR_RNDN);
    return floatexp_of(difference_);
  }

  Dynamics dynamics_;
  bool critical_at_zero_;
  std::vector<PhaseProgram> programs_;
  BigComplex spare_;
  BigFloat difference_{rough_bits};
  std::size_t phase_ = 0;
  bool near_critical_ = false;
};

}  // namespace

std::unique_ptr<Stepper> graph_stepper(const Perturbation& perturbation, const Dynamics& dynamics, bool conformal) {
  return std::make_unique<GraphStepper>(perturbation, dynamics, conformal);
}

}  // namespace escapade
