#pragma once

#include <set>

#include "flow/node.hpp"

namespace etl::flow {

// The positions of the steps, each after those it depends on, and a side before the rows that would wait for it. With
// a last step, only that and what it depends on.
std::vector<std::size_t> order_steps(const Graph& graph, const std::string& last = {});

// One run of a graph.
class Engine {
 public:
  Engine(Graph graph, Context& context, FlowCounts& counts, const std::string& last = {});
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  Node& node(const std::string& name);
  const std::vector<std::unique_ptr<Node>>& nodes() const { return nodes_; }
  int memory_claims() const;

  void bind();
  // `memory` is for each claim.
  void open(std::size_t memory);
  // Runs the steps that have no input, but for `held`, and so all behind them that can.
  void drain(const Node* held = nullptr);

  // Called after each chunk.
  std::function<void()> pulse;

 private:
  std::vector<std::unique_ptr<Node>> nodes_;
  std::map<std::string, Node*> by_name_;
  std::set<std::string> routed_;  // the steps whose errors go somewhere, even if a preview leaves that out
  std::size_t drained_ = 0;
};

// The steps with their counts, and the hops between them, for the console.
Json draw_flow(const Engine& engine, const std::string& name, double seconds);

}  // namespace etl::flow
