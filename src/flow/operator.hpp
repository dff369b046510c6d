#pragma once

// What a step of a flow does. One thread pushes chunks through all operators, so they need no locks; those with heavy
// work hand it to flow/workers.hpp. The engine puts the step's name before every error.

#include <memory>
#include <string>
#include <vector>

#include "expression/expression.hpp"
#include "flow/chunk_store.hpp"
#include "flow/session.hpp"

namespace etl::flow {

// What an operator learns and declares while it is typed.
struct Binding {
  Context& context;  // outlives the operator
  std::string step;
  bool has_input = false;
  Schema input;               // of the rows that are pushed
  std::vector<Schema> sides;  // of the inputs that are complete before the first push

  bool keeps_rejects = false;  // they are routed or written down, instead of failing the flow

  // The fields of the rows that it rejects: the input's, unless it changes them.
  Schema rejected;
  std::vector<std::pair<std::string, Schema>> outputs;  // besides the main one
  int memory_claims = 0;                                // 1 if it uses Port::memory

  // Returns the number by which to emit to it.
  std::size_t add_output(std::string name, Schema fields) {
    outputs.emplace_back(std::move(name), std::move(fields));
    return outputs.size();
  }
  BoundExpression bind(const Expression& expression) const { return expression.bind(input, context.scope); }
  // Each throws a clear error if it is not so.
  void require_input() const;
  const Schema& require_side() const;

  // For lineage. `reads` returns the fields with their origins.
  Schema reads(const data::Dataset& dataset, Schema fields) const;
  void writes(const data::Dataset& dataset, std::string mode, Schema columns) const;
};

// A running operator's way to the rest of the flow.
class Port {
 public:
  virtual ~Port() = default;

  // Returns when the steps behind have dealt with the rows. Empty chunks are dropped. Throws if the run is cancelled.
  virtual void emit(const Chunk& chunk, std::size_t output) = 0;
  // Sends the faulty ones of these rows, which have the fields of Binding::rejected, down the error route. Throws if
  // there is none, or past the limit.
  virtual void reject(const Chunk& rows, const Faults& faults) = 0;
  virtual const ChunkStore& side(std::size_t index) = 0;
  // Adds to one of the counts "read" and "written" (for files), "inserted", "updated", "deleted" and "unchanged".
  virtual void count(std::string_view name, std::int64_t amount) = 0;
  // How many bytes it may hold.
  virtual std::size_t memory() const = 0;

  void emit(const Chunk& chunk) { emit(chunk, 0); }
  // For a result with a row for each row of the input: rejects the faulty ones, and emits the rest.
  void emit(const Chunk& result, const Chunk& input, const Faults& faults);
  // Ends the builder's row, and emits if that fills it.
  void end_row(ChunkBuilder& builder) {
    builder.end_row();
    if (builder.full()) emit(builder.take());
  }
};

// Its constructor checks the options without files, parameters or databases. The rest is called in this order, each
// but `push` once. It is destroyed before the session commits or rolls back.
class Operator {
 public:
  virtual ~Operator() = default;

  // Only in a real run: before the transaction, to create a table of our own that may be missing.
  virtual void prepare(Context& /*context*/) {}
  // Only in a real run: inside it, before any step is typed.
  virtual void set_up(Context& /*context*/) {}
  // Returns the fields of the main output; a writer passes its input on. It may throw NotYetKnown in a check.
  virtual Schema bind(Binding& binding) = 0;
  // Given which fields of its outputs are used, it may clear the needs, all set so far, of the input and the sides.
  // It may then find those columns absent, and may leave out the unused ones.
  virtual void prune(const std::vector<Needs>& /*outputs*/, Needs& /*input*/, std::vector<Needs>& /*sides*/) {}
  // When all steps are typed, before any row moves.
  virtual void open(Port& /*port*/) {}
  // When its sides are complete, and the steps that it comes after have finished.
  virtual void start(Port& /*port*/) {}
  virtual void push(const Chunk& chunk, Port& port) { port.emit(chunk); }
  // After the last row. An operator with no input does all its work here.
  virtual void finish(Port& /*port*/) {}
};

using OperatorPtr = std::unique_ptr<Operator>;

}  // namespace etl::flow
