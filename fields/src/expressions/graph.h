#pragma once

// Expressions that share what they have in common. Use them in the standard floating-point mode.

#include <array>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "fields/src/expressions/routine.h"

namespace fieldstep::detail {

using NodeId = std::uint32_t;

class ExpressionGraph {
 public:
  struct Node {
    Operation operation = Operation::Number;
    std::array<NodeId, 3> operands{};
    std::uint32_t index = 0;  ///< Of an axis, a constant or an input.
    double number = 0;
    bool varies = false;  ///< From body to body.
    bool readsTime = false;

    std::span<const NodeId> children() const;
  };

  /// A node's operands come before it.
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }

  NodeId number(double value);
  NodeId leaf(Operation operation, std::uint32_t index = 0);
  /// It works out what needs only numbers, and drops what changes no bit.
  NodeId apply(Operation operation, NodeId a, NodeId b = 0, NodeId c = 0);

  NodeId add(NodeId a, NodeId b) { return apply(Operation::Add, a, b); }
  NodeId subtract(NodeId a, NodeId b) { return apply(Operation::Subtract, a, b); }
  NodeId multiply(NodeId a, NodeId b) { return apply(Operation::Multiply, a, b); }
  NodeId divide(NodeId a, NodeId b) { return apply(Operation::Divide, a, b); }

  bool is(NodeId id, double value) const {
    return nodes_[id].operation == Operation::Number && nodes_[id].number == value;
  }
  bool readsConstant(std::size_t index) const;
  std::optional<NodeId> find(Operation operation, NodeId a) const;
  /// All that the roots need, each once and after its operands, root by root.
  std::vector<NodeId> inOrderFor(std::span<const NodeId> roots) const;

 private:
  using Key = std::tuple<Operation, std::array<NodeId, 3>, std::uint32_t, std::uint64_t>;

  NodeId intern(const Node& node);
  std::optional<NodeId> simplified(Operation operation, NodeId a, NodeId b, NodeId c);
  /// For an exponent that is a small multiple of a half.
  NodeId byProducts(NodeId base, double exponent);

  std::vector<Node> nodes_;
  std::map<Key, NodeId> known_;
};

}  // namespace fieldstep::detail
