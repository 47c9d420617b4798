#include "fields/src/expressions/assembler.h"

#include <algorithm>

#include "layouts/src/checks.h"

namespace fieldstep::detail {
namespace {

using Code = Instruction::Code;

constexpr NodeId kNoNode = 0xFFFFFFFF;

void requireRoom(std::size_t needed, std::size_t most) {
  if (needed > most)
    throw ParameterError("value", "has too many parts. Split it into several fields");
}

/// Writes instructions for nodes in the order given. A value stays in the interpreter's registers
/// for as long as it can, and goes to a scratch column only if something else needs them.
class Assembler {
 public:
  Assembler(const ExpressionGraph& graph, std::span<const NodeId> order,
            std::span<const NodeId> roots)
      : graph_(graph), states_(graph.size()) {
    for (const NodeId id : order) {
      for (const NodeId child : graph[id].children()) ++states_[child].uses;
    }
    for (const NodeId root : roots) ++states_[root].uses;
    for (const NodeId id : order) fuseProductOf(id);
  }

  void setUniform(NodeId id, std::size_t index) {
    requireRoom(index + 1, kMostUniforms);
    states_[id].uniform = static_cast<std::uint16_t>(index);
  }

  void compute(NodeId id) {
    const ExpressionGraph::Node& node = graph_[id];
    if (states_[id].isFused || states_[id].column || states_[id].uniform) return;
    using enum Operation;
    switch (node.operation) {
      case Position:
      case Velocity:
        states_[id].column = {
            node.operation == Position ? ColumnPlace::Positions : ColumnPlace::Velocities,
            static_cast<std::uint16_t>(node.index)};
        return;
      case Negate: return transform(id, Code::Negate);
      case Sqrt: return transform(id, Code::Sqrt);
      case Add: return combine(id, Code::Add, Code::Add);
      case Subtract: return combine(id, Code::Subtract, Code::SubtractFrom);
      case Multiply:
        return node.operands[0] == node.operands[1] ? transform(id, Code::Square)
                                                    : combine(id, Code::Multiply, Code::Multiply);
      case Divide: return combine(id, Code::Divide, Code::DivideInto);
      default: return applyInMemory(id);
    }
  }

  /// Once it has been computed, by an instruction that stores the running value.
  void output(NodeId id, const Instruction& store) {
    bringIn(id);
    code_.push_back(store);
    release(id);
  }

  void makeUniform(NodeId id, std::size_t index) {
    bringIn(id);
    setUniform(id, index);
    code_.push_back({.code = Code::StoreUniform, .index = static_cast<std::uint16_t>(index)});
    freeColumnOf(id);
  }

  std::vector<Instruction> finish() {
    running_ = kNoNode;
    code_.emplace_back();
    return std::exchange(code_, {});
  }

  std::size_t scratchColumns() const { return columnCount_; }

 private:
  struct State {
    std::uint32_t uses = 0;  ///< That are still to come.
    std::optional<ColumnPlace> column{};
    std::optional<std::uint16_t> uniform{};
    bool isFused = false;  ///< A product that the one sum which uses it works out.
  };

  bool isArithmetic(NodeId id) const {
    using enum Operation;
    const Operation own = graph_[id].operation;
    return own == Negate || own == Sqrt || (own >= Add && own <= Divide);
  }

  void fuseProductOf(NodeId sum) {
    const ExpressionGraph::Node& node = graph_[sum];
    const auto isInMemoryAnyway = [&](NodeId id) {
      return !graph_[id].varies || !isArithmetic(id) || states_[id].uses > 1;
    };
    const auto fuses = [&](NodeId id) {
      const ExpressionGraph::Node& product = graph_[id];
      return states_[id].isFused = product.operation == Operation::Multiply && product.varies &&
                                   states_[id].uses == 1 &&
                                   std::ranges::all_of(product.children(), isInMemoryAnyway);
    };
    if (node.operation != Operation::Add && node.operation != Operation::Subtract) return;
    if (!fuses(node.operands[1]) && node.operation == Operation::Add) fuses(node.operands[0]);
  }

  ColumnPlace newColumn() {
    if (freeColumns_.empty()) {
      requireRoom(columnCount_ + 1, kMostScratchColumns);
      freeColumns_.push_back(static_cast<std::uint16_t>(columnCount_++));
    }
    const std::uint16_t index = freeColumns_.back();
    freeColumns_.pop_back();
    return {ColumnPlace::Scratch, index};
  }

  void freeColumnOf(NodeId id) {
    const std::optional<ColumnPlace> column = std::exchange(states_[id].column, {});
    if (column && column->space == ColumnPlace::Scratch) freeColumns_.push_back(column->index);
  }

  void release(NodeId id) {
    if (--states_[id].uses == 0) freeColumnOf(id);
  }

  /// Stores the running value, if it is needed more than so many times yet.
  void saveRunning(std::uint32_t coming = 0) {
    if (running_ == kNoNode) return;
    State& state = states_[running_];
    if (state.uses <= coming || state.column || state.uniform) return;
    state.column = newColumn();
    code_.push_back({.code = Code::Store, .a = *state.column});
  }

  /// `code` is for a column. Its operand is in memory.
  void emitWith(Code code, NodeId operand) {
    constexpr int kToUniform = static_cast<int>(Code::LoadUniform) - static_cast<int>(Code::Load);
    const State& state = states_[operand];
    code_.push_back(
        state.uniform ? Instruction{.code = static_cast<Code>(static_cast<int>(code) + kToUniform),
                                    .index = *state.uniform}
                      : Instruction{.code = code, .a = state.column.value_or(ColumnPlace{})});
  }

  void bringIn(NodeId id) {
    if (running_ == id) return;
    saveRunning();
    emitWith(Code::Load, id);
    running_ = id;
  }

  void transform(NodeId id, Code code) {
    const std::span<const NodeId> children = graph_[id].children();
    bringIn(children[0]);
    saveRunning(static_cast<std::uint32_t>(children.size()));
    code_.push_back({code});
    for (const NodeId child : children) release(child);
    running_ = id;
  }

  void combine(NodeId id, Code code, Code reversed) {
    NodeId a = graph_[id].operands[0];
    NodeId b = graph_[id].operands[1];
    if (states_[a].isFused || (running_ == b && a != b)) {
      std::swap(a, b);
      code = reversed;
    }
    bringIn(a);
    saveRunning(1);
    if (states_[b].isFused) {
      emitProduct(b, code == Code::Add);
    } else {
      emitWith(code, b);
      release(b);
    }
    release(a);
    running_ = id;
  }

  void emitProduct(NodeId product, bool adds) {
    NodeId a = graph_[product].operands[0];
    NodeId b = graph_[product].operands[1];
    if (states_[a].uniform) std::swap(a, b);
    const bool isScaled = states_[b].uniform.has_value();
    code_.push_back({.code = isScaled ? (adds ? Code::AddScaled : Code::SubtractScaled)
                                      : (adds ? Code::AddProduct : Code::SubtractProduct),
                     .index = states_[b].uniform.value_or(0),
                     .a = states_[a].column.value_or(ColumnPlace{}),
                     .b = states_[b].column.value_or(ColumnPlace{})});
    release(a);
    release(b);
  }

  void applyInMemory(NodeId id) {
    const ExpressionGraph::Node& node = graph_[id];
    saveRunning();
    Instruction instruction{Code::Apply, node.operation, static_cast<std::uint16_t>(node.index)};
    instruction.a = instruction.b = instruction.c = instruction.target = newColumn();
    states_[id].column = instruction.target;
    ColumnPlace* const places[] = {&instruction.a, &instruction.b, &instruction.c};
    std::vector<std::uint16_t> borrowed;
    for (std::size_t at = 0; at < node.children().size(); ++at) {
      const std::optional<ColumnPlace> own = states_[node.operands[at]].column;
      *places[at] = own ? *own : newColumn();
      if (own) continue;
      bringIn(node.operands[at]);
      code_.push_back({.code = Code::Store, .a = *places[at]});
      borrowed.push_back(places[at]->index);
    }
    addTwinOf(node, instruction);
    code_.push_back(instruction);
    freeColumns_.insert(freeColumns_.end(), borrowed.begin(), borrowed.end());
    for (const NodeId child : node.children()) release(child);
    running_ = kNoNode;
  }

  /// The sine and cosine of one angle cost little more than either.
  void addTwinOf(const ExpressionGraph::Node& node, Instruction& instruction) {
    const bool isSine = node.operation == Operation::Sin;
    if (!node.varies || !(isSine || node.operation == Operation::Cos)) return;
    const std::optional<NodeId> twin =
        graph_.find(isSine ? Operation::Cos : Operation::Sin, node.operands[0]);
    if (!twin || states_[*twin].uses == 0) return;
    instruction.code = Code::SineAndCosine;
    states_[*twin].column = instruction.b = newColumn();
    if (!isSine) std::swap(instruction.b, instruction.target);
    release(node.operands[0]);
  }

  const ExpressionGraph& graph_;
  std::vector<State> states_;  // By node.
  std::vector<Instruction> code_;
  NodeId running_ = kNoNode;
  std::vector<std::uint16_t> freeColumns_;
  std::size_t columnCount_ = 0;
};

}  // namespace

std::vector<NodeId> RoutineOutputs::roots() const {
  std::vector<NodeId> all(vector.begin(), vector.end());
  if (rate) all.push_back(*rate);
  return all;
}

AssembledRoutine::AssembledRoutine(const ExpressionGraph& graph, const RoutineOutputs& outputs,
                                   std::size_t constantCount) {
  const std::vector<NodeId> roots = outputs.roots();
  const std::vector<NodeId> order = graph.inOrderFor(roots);
  Assembler assembler(graph, order, roots);
  std::size_t uniforms = ClockUniformCount + constantCount;
  for (const NodeId id : order) {
    const ExpressionGraph::Node& node = graph[id];
    if (node.operation == Operation::Time) assembler.setUniform(id, node.index);
    if (node.operation == Operation::Constant)
      assembler.setUniform(id, ClockUniformCount + node.index);
    if (node.operation != Operation::Number) continue;
    assembler.setUniform(id, uniforms++);
    literals_.push_back(node.number);
  }
  for (const NodeId id : order) {
    if (graph[id].varies || graph[id].children().empty()) continue;
    assembler.compute(id);
    assembler.makeUniform(id, uniforms++);
  }
  prelude_ = assembler.finish();

  const auto outputIf = [&](auto isWanted) {
    for (std::size_t at = 0; at < roots.size(); ++at) {
      const ColumnPlace place{ColumnPlace::Values, static_cast<std::uint16_t>(at % 3)};
      if (isWanted(roots[at]))
        assembler.output(roots[at], {.code = at < 3 ? Code::Store : Code::StoreRate, .a = place});
    }
  };
  for (const NodeId id : order) {
    if (graph[id].varies) assembler.compute(id);
    outputIf([&](NodeId root) { return root == id; });
  }
  body_ = assembler.finish();
  routine_ = {prelude_.data(), body_.data(),     literals_.data(),
              constantCount,   literals_.size(), assembler.scratchColumns()};
}

std::size_t AssembledRoutine::cost() const {
  const auto isCostly = [](const Instruction& one) { return one.code >= Code::Apply; };
  return body_.size() / 8 + 2 * static_cast<std::size_t>(std::ranges::count_if(body_, isCostly));
}

}  // namespace fieldstep::detail
