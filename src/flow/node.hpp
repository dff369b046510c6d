#pragma once

#include <chrono>

#include "flow/graph.hpp"

namespace etl::flow {

// An error that already names its step.
class StepError : public Error {
 public:
  using Error::Error;
};

// A step of a running flow: its operator, and its ways to the steps around it.
class Node final : public Port {
 public:
  enum class State : std::uint8_t { Waiting, Running, Done, Failed };

  // What one output of a step feeds.
  struct Edge {
    Node* from = nullptr;
    std::size_t output = 0;
    Node* to = nullptr;
    std::optional<std::size_t> side;
    // For each field of the input, where this edge has it.
    std::vector<std::size_t> positions;
  };
  struct Output {
    std::string name;
    Schema fields;
    Needs needs;
    std::vector<std::unique_ptr<Edge>> edges;
  };

  Node(Step step, Context& context, StepCounts& counts);

  const Step& step() const { return step_; }
  const StepCounts& counts() const { return counts_; }
  State state() const { return state_; }
  double seconds() const;
  const std::string& first_error() const { return first_error_; }
  // Null until it is typed, which in a check may be never.
  const Schema* fields() const { return outputs_.empty() ? nullptr : &outputs_[0].fields; }
  int memory_claims() const;

  // In an order in which each step comes after those it depends on. `find` gives a step by its name.
  void bind(const std::function<Node&(const std::string&)>& find, bool errors_routed);
  // In the reverse order.
  void prune();
  void open(std::size_t memory);
  // Starts if it can, and finishes if its inputs have. One without inputs is finished only by `drain`.
  void advance();
  void drain();

  // Hears the main output, all of whose fields are then kept.
  std::function<void(const Chunk&)> tap;
  // Called after each chunk that is emitted.
  std::function<void()> pulse;
  // Puts the step's name before what `work` throws.
  void guard(const std::function<void()>& work);

  using Port::emit;
  void emit(const Chunk& chunk, std::size_t output) override;
  void reject(const Chunk& rows, const Faults& faults) override;
  const ChunkStore& side(std::size_t index) override { return sides_.at(index); }
  void count(std::string_view name, std::int64_t amount) override;
  std::size_t memory() const override { return memory_; }

 private:
  Edge& connect(Node& from, const std::string& output);
  void unite_inputs();
  void receive(const Edge& edge, const Chunk& chunk);
  void push(const Chunk& chunk);
  void finish();
  void keep_rejects(const Chunk& rows, const Faults& faults);
  void check_error_limit(bool at_end) const;

  Step step_;
  Context& context_;
  StepCounts& counts_;
  Binding binding_;
  std::vector<Output> outputs_;  // the main one, the operator's own, and last the errors
  std::vector<Edge*> inputs_;
  std::vector<Edge*> side_edges_;
  std::vector<const Node*> awaited_;  // its sides, and the steps it comes after
  std::vector<Node*> dependants_;
  std::vector<ChunkStore> sides_;
  std::optional<ChunkStore> backlog_;  // rows that came before it could start
  Needs input_needs_;
  std::size_t memory_ = 0;
  bool errors_routed_ = false;
  bool started_ = false;
  State state_ = State::Waiting;
  std::chrono::steady_clock::time_point began_;
  std::chrono::steady_clock::time_point ended_;
  std::string first_error_;
};

}  // namespace etl::flow
