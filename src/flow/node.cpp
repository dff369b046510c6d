// How rows pass through a step.

#include "flow/node.hpp"

#include <algorithm>
#include <utility>

#include "host/step_context.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::flow {

Node::Node(Step step, Context& context, StepCounts& counts)
    : step_(std::move(step)), context_(context), counts_(counts), binding_{context, step_.name} {}

void Node::guard(const std::function<void()>& work) {
  try {
    work();
  } catch (const StepError&) {
    throw;
  } catch (const std::exception& error) {
    if (state_ == State::Waiting) began_ = std::chrono::steady_clock::now();
    ended_ = std::chrono::steady_clock::now();
    state_ = State::Failed;
    first_error_ = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    throw StepError(fmt::format("step \"{}\": {}", step_.name, first_error_));
  }
}

double Node::seconds() const {
  if (state_ == State::Waiting) return 0;
  return std::chrono::duration<double>((state_ == State::Running ? std::chrono::steady_clock::now() : ended_) - began_)
      .count();
}

void Node::open(std::size_t memory) {
  memory_ = memory;
  for (std::size_t i = 0; i < side_edges_.size(); ++i) {
    sides_.emplace_back(context_.scratch_folder(), memory / 2 / side_edges_.size());
  }
  guard([&] { step_.op->open(*this); });
}

void Node::advance() {
  const auto done = [](const Node* node) { return node->state_ == State::Done; };
  if (done(this) || !std::ranges::all_of(awaited_, done)) return;
  if (!std::exchange(started_, true)) {
    guard([&] {
      step_.op->start(*this);
      for (std::size_t i = 0; backlog_ && i < backlog_->size(); ++i) push(backlog_->take(i));
      backlog_.reset();
    });
  }
  if (!inputs_.empty() && std::ranges::all_of(inputs_, done, &Edge::from)) finish();
}

void Node::drain() {
  if (inputs_.empty()) finish();
}

void Node::finish() {
  if (std::exchange(state_, State::Running) == State::Waiting) began_ = std::chrono::steady_clock::now();
  guard([&] {
    step_.op->finish(*this);
    check_error_limit(true);
  });
  sides_.clear();
  ended_ = std::chrono::steady_clock::now();
  state_ = State::Done;
  for (Node* dependant : dependants_) dependant->advance();
}

void Node::push(const Chunk& chunk) {
  if (std::exchange(state_, State::Running) == State::Waiting) began_ = std::chrono::steady_clock::now();
  counts_.in += static_cast<std::int64_t>(chunk.rows);
  step_.op->push(chunk, *this);
}

void Node::receive(const Edge& edge, const Chunk& chunk) {
  guard([&] {
    if (edge.side) return sides_[*edge.side].add(chunk);
    Chunk arranged{chunk.rows};
    const Schema& fields = edge.from->outputs_[edge.output].fields;
    Faults faults;
    for (std::size_t i = 0; i < edge.positions.size(); ++i) {
      const std::size_t position = edge.positions[i];
      const ColumnPtr& column = chunk.columns.at(position);
      arranged.columns.push_back(!input_needs_[i] || !column
                                     ? nullptr
                                     : convert(column, fields[position].type, binding_.input[i].type, faults));
    }
    if (!faults.empty()) {
      counts_.in += std::ssize(faults.rows());
      reject(arranged, faults);
      arranged = faults.spare(arranged);
    }
    if (arranged.rows == 0) return;
    if (started_) return push(arranged);
    constexpr std::size_t kBacklogBytes = std::size_t{4} << 20;
    if (!backlog_) backlog_.emplace(context_.scratch_folder(), std::min(memory_ / 2, kBacklogBytes));
    backlog_->add(arranged);
  });
}

void Node::emit(const Chunk& chunk, std::size_t output) {
  data::throw_if_cancelled();
  // Only a test makes chunks so small that a reader's blocks are cut up.
  constexpr std::size_t kLeeway = 8;
  const std::size_t most = context_.session.chunk_rows;
  if (chunk.rows > most * (most < kLeeway ? 1 : kLeeway)) {
    for (std::size_t first = 0; first < chunk.rows; first += most) {
      emit(slice(chunk, first, std::min(most, chunk.rows - first)), output);
    }
    return;
  }
  if (chunk.rows == 0) return pulse();
  const Output& way = outputs_.at(output);
  if (output == 0 || (output + 1 < outputs_.size() && !way.edges.empty()))
    counts_.out += static_cast<std::int64_t>(chunk.rows);
  if (output == 0 && tap) tap(chunk);
  for (const auto& edge : way.edges) edge->to->receive(*edge, edge->side ? only_needed(chunk, way.needs) : chunk);
  pulse();
}

void Node::count(std::string_view name, std::int64_t amount) {
  counts_.others[std::string(name)] += amount;
  context_.session.step.result.counts[std::string(name)] += amount;
}

}  // namespace etl::flow
