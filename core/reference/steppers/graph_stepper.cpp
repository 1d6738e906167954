// Steps the reference orbit of any formula by evaluating its graph in MPFR.
#include <array>
#include <set>

#include "formula/evaluate.hpp"
#include "reference/steppers/stepper.hpp"

namespace escapade {
namespace {

// The Jacobian only decides on ends and precisions, so floatexps are enough for it. Within 2^cancelling_exponent of a
// critical point its terms cancel, and it gets the full precision.
constexpr std::int32_t cancelling_exponent = -16;
// From this precision on, a product takes longer than handing it to another thread.
constexpr mpfr_prec_t least_threaded_bits = 4096;

// No product of a round needs another of them, so they may run in parallel once its other nodes are done.
struct Round {
  std::vector<NodeId> others, products;
};

// Holds a phase's graph with a value for each node. Nodes that do not depend on Z are computed once.
struct PhaseProgram {
  Graph graph;
  ComplexNode z;
  ComplexNode next;
  std::vector<NodeId> columns;
  std::vector<NodeId> by_z;  // The Jacobian is listed by columns. A conformal one needs only the first.
  std::vector<NodeId> by_c;
  std::vector<BigFloat> values;
  std::vector<Round> rounds;  // These give the columns and the next Z.
  // The Jacobian takes further nodes, which read some of those.
  std::vector<NodeId> jacobian_work, jacobian_reads;
  std::vector<FloatExp> rough_values;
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
  outputs.insert(outputs.end(), {program.z.re, program.z.im, program.next.re, program.next.im});
  const std::vector<unsigned> exact_uses = use_counts(graph, outputs);
  outputs = program.by_z;
  outputs.insert(outputs.end(), program.by_c.begin(), program.by_c.end());
  const std::vector<unsigned> rough_uses = use_counts(graph, outputs);

  std::vector<bool> moves(graph.size());
  std::vector<std::size_t> rounds_done(graph.size());  // A node can be read after so many rounds.
  std::set<NodeId> reads(outputs.begin(), outputs.end());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    moves[id] = id == program.z.re || id == program.z.im ||
                std::ranges::any_of(node.operands, [&](NodeId operand) { return moves[operand]; });
    mpfr_ptr value = program.values[id].get();
    if (!moves[id]) {
      // Trimming a constant such as 2 to the bits that it needs makes products with it faster.
      mpfr_prec_round(value, std::max<mpfr_prec_t>(64, mpfr_min_prec(value)), MPFR_RNDN);
    } else if (node.op != Op::Input && exact_uses[id] > 0) {
      const auto [a, b, c] = node.operands;
      const std::size_t round = std::max({rounds_done[a], rounds_done[b], rounds_done[c]});
      const bool is_product = node.op == Op::Mul && moves[a] && moves[b];
      program.rounds.resize(std::max(program.rounds.size(), round + 1));
      (is_product ? program.rounds[round].products : program.rounds[round].others).push_back(id);
      rounds_done[id] = round + (is_product ? 1 : 0);
    } else if (node.op != Op::Input && rough_uses[id] > 0) {
      program.jacobian_work.push_back(id);
      reads.insert(node.operands.begin(), node.operands.end());
    }
    program.rough_values.push_back(floatexp_of(program.values[id]));
  }
  std::ranges::copy_if(reads, std::back_inserter(program.jacobian_reads),
                       [&](NodeId id) { return moves[id] && exact_uses[id] > 0; });
}

PhaseProgram program_of_phase(const PerturbedStep& phase, const Dynamics& dynamics, mpfr_prec_t bits, bool conformal) {
  PhaseProgram program{phase.step.graph, phase.step.z, phase.step.next, phase.columns};
  program.by_z = jacobian_nodes(program, 0, conformal ? 1 : 2);
  if (dynamics.c_moves) program.by_c = jacobian_nodes(program, 2, conformal ? 1 : 2);
  const std::array inputs = {BigFloat(), BigFloat(), dynamics.c.re, dynamics.c.im};
  program.values = evaluate(program.graph, inputs, bits);
  list_work(program);
  return program;
}

MatrixExp matrix_at(const PhaseProgram& program, const std::vector<NodeId>& nodes) {
  if (nodes.empty()) return {};
  const auto at = [&](std::size_t index) { return program.rough_values[nodes[index]]; };
  return nodes.size() == 2 ? matrix_of(at(0), at(1)) : matrix_of(at(0), at(2), at(1), at(3));
}

class MpfrStepper final : public GraphStepper {
 public:
  MpfrStepper(const Perturbation& perturbation, const Dynamics& dynamics, mpfr_prec_t bits, bool conformal,
              SpinPool& pool)
      : dynamics_(dynamics),
        critical_at_zero_(perturbation.critical_at_zero),
        columns_(perturbation.columns()),
        pool_(bits >= least_threaded_bits && mpfr_buildopt_tls_p() ? &pool : nullptr),
        spare_{BigFloat(bits), BigFloat(bits)} {
    for (const PerturbedStep& phase : perturbation.steps) {
      programs_.push_back(program_of_phase(phase, dynamics, bits, conformal));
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
    const auto evaluate = [&](NodeId id) { evaluate_node(program.graph[id], values, values[id]); };
    for (const Round& round : program.rounds) {
      std::ranges::for_each(round.others, evaluate);
      if (pool_ == nullptr) std::ranges::for_each(round.products, evaluate);
      if (pool_ != nullptr) pool_->run(round.products.size(), [&](std::size_t k) { evaluate(round.products[k]); });
    }
    std::fill_n(entry, columns_, FloatExp{});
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

  void differentiate(MatrixExp& derivative) override {
    PhaseProgram& program = programs_[phase_];
    for (NodeId id : program.jacobian_reads) program.rough_values[id] = floatexp_of(program.values[id]);
    for (NodeId id : program.jacobian_work) {
      if (near_critical_) evaluate_node(program.graph[id], program.values, program.values[id]);
      program.rough_values[id] = near_critical_ ? floatexp_of(program.values[id])
                                                : polynomial_value(program.graph[id], program.rough_values.data());
    }
    derivative = multiply_add(matrix_at(program, program.by_z), derivative, matrix_at(program, program.by_c));
  }

  void step() override {
    PhaseProgram& program = programs_[phase_];
    std::vector<BigFloat>& values = program.values;
    mpfr_set(spare_.re.get(), values[program.next.re].get(), MPFR_RNDN);
    mpfr_set(spare_.im.get(), values[program.next.im].get(), MPFR_RNDN);
    enter(phase_ + 1 == programs_.size() ? 0 : phase_ + 1);
  }

  [[nodiscard]] BigComplex position() override {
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

  const Dynamics& dynamics_;
  bool critical_at_zero_;
  unsigned columns_;
  SpinPool* pool_;
  std::vector<PhaseProgram> programs_;
  BigComplex spare_;
  BigFloat difference_;
  std::size_t phase_ = 0;
  bool near_critical_ = false;
};

}  // namespace

std::unique_ptr<GraphStepper> graph_stepper(const Perturbation& perturbation, const Dynamics& dynamics,
                                            mpfr_prec_t bits, bool conformal, SpinPool& pool) {
  return std::make_unique<MpfrStepper>(perturbation, dynamics, bits, conformal, pool);
}

}  // namespace escapade
