#pragma once

#include "base/json_fwd.hpp"
#include "flow/operator.hpp"

namespace etl::flow {

// Several operators that act as one step, chosen only when the input's fields are known. Each link takes the rows of
// the one before, and sees the step's sides; the step has the further outputs of all. A link's rejected rows are
// matched by name to the step's, which are its input's or, with no input, the first link's.
class Chain : public Operator {
 public:
  Chain();
  ~Chain() override;

  Schema bind(Binding& binding) final;
  void prune(const std::vector<Needs>& outputs, Needs& input, std::vector<Needs>& sides) final;
  void open(Port& port) override;
  void start(Port& port) override;
  void push(const Chunk& chunk, Port& port) override;
  void finish(Port& port) override;

  // These serve `build`. Each link is typed as it is added.
  Binding& binding() const { return *binding_; }
  // What the last link gives. Names, styles and origins may be changed in place.
  Schema& fields() { return fields_; }
  void add(OperatorPtr link);
  void add(const Json& step);

 protected:
  virtual void build() = 0;

 private:
  class Link;

  Binding* binding_ = nullptr;
  Schema fields_;
  std::vector<std::unique_ptr<Link>> links_;
};

OperatorPtr make_chain(std::function<void(Chain& chain)> build);

}  // namespace etl::flow
