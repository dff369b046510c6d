// Steps that look at the rows before and after a row.

#include <deque>

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

// Appends values of the rows so far ahead in the group, or behind if that is negative.
class Neighbours : public flow::Operator {
 public:
  struct Look {
    Field field;
    std::size_t source = 0;
    std::int64_t ahead = 0;
  };

  Neighbours(Texts keys, std::vector<Look> looks) : keys_(std::move(keys)), looks_(std::move(looks)) {
    for (const Look& look : looks_) {
      most_ahead_ = std::max(most_ahead_, look.ahead);
      most_behind_ = std::max(most_behind_, -look.ahead);
    }
  }

  Schema bind(flow::Binding& binding) override {
    groups_ = GroupWatcher(binding, keys_);
    Schema fields = binding.input;
    for (const Look& look : looks_) add_field(fields, look.field);
    built_.emplace(fields, binding.context.session.chunk_rows);
    return fields;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    const auto kept = std::make_shared<const Chunk>(chunk);
    const std::vector<bool> starts = groups_.starts(chunk);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      if (starts[row]) end_group(port);
      window_.emplace_back(kept, row);
      if (std::ssize(window_) - next_ > most_ahead_) give_next(port);
    }
  }

  void finish(flow::Port& port) override {
    end_group(port);
    port.emit(built_->take());
  }

 private:
  void end_group(flow::Port& port) {
    while (next_ < std::ssize(window_)) give_next(port);
    window_.clear();
    next_ = 0;
  }

  void give_next(flow::Port& port) {
    built_->add(*window_[next_].first, window_[next_].second);
    for (const Look& look : looks_) {
      const std::int64_t at = next_ + look.ahead;
      built_->add(at >= 0 && at < std::ssize(window_) ? window_[at].first->cell(window_[at].second, look.source)
                                                      : Cell{});
    }
    port.end_row(*built_);
    if (next_ < most_behind_) {
      ++next_;
    } else {
      window_.pop_front();
    }
  }

  Texts keys_;
  std::vector<Look> looks_;
  std::int64_t most_ahead_ = 0;
  std::int64_t most_behind_ = 0;
  GroupWatcher groups_;
  std::deque<std::pair<std::shared_ptr<const Chunk>, std::size_t>> window_;
  std::int64_t next_ = 0;  // in the window
  std::optional<flow::ChunkBuilder> built_;
};

OperatorPtr translate_analytic(Step& step) {
  for (const Element& each : step.xml.list("fields/field")) each.choice("type", {"LEAD", "LAG"});
  return chain([&step](const Rows& rows) {
    std::vector<Neighbours::Look> looks;
    for (const Element& each : step.xml.list("fields/field")) {
      const std::size_t source = rows.position(each.text("subject"));
      const std::int64_t distance = each.small_integer("valuefield");
      looks.push_back(
          {rows.fields()[source], source, each.choice("type", {"LEAD", "LAG"}) == 0 ? distance : -distance});
      looks.back().field.name = each.text("aggregate");
    }
    rows.link(std::make_unique<Neighbours>(names_in(step.xml, "group/field"), looks));
  });
}

// Appends two fields for the caller to drop, and returns whether a row is the last.
std::string mark_last_row(const Rows& rows) {
  const Field mark = make_field("a row", ValueType::Boolean);
  const std::size_t position = rows.add(mark, "true");
  rows.link(std::make_unique<Neighbours>(Texts(), std::vector<Neighbours::Look>{{mark, position, 1}}));
  return is_null(rows.at(position + 1));
}

OperatorPtr translate_last_row(Step& step) {
  return chain([&step](const Rows& rows) {
    const std::size_t width = rows.fields().size();
    rows.add(make_field(step.text("resultfieldname"), ValueType::Boolean), mark_last_row(rows));
    rows.drop({width, width + 1});
  });
}

class Dam : public flow::Operator {
 public:
  Schema bind(flow::Binding& binding) override {
    binding.memory_claims = 1;
    folder_ = binding.context.scratch_folder();
    return binding.input;
  }
  void start(flow::Port& port) override { held_.emplace(folder_, port.memory()); }
  void push(const Chunk& chunk, flow::Port& /*port*/) override { held_->add(chunk); }
  void finish(flow::Port& port) override {
    for (std::size_t i = 0; i < held_->size(); ++i) port.emit(held_->at(i));
  }

 private:
  fs::path folder_;
  std::optional<flow::ChunkStore> held_;
};

OperatorPtr translate_blocking(Step& step) {
  if (step.xml.flag("pass_all_rows")) return std::make_unique<Dam>();
  return chain([](const Rows& rows) {
    const std::size_t width = rows.fields().size();
    rows.link(Json{{"filter", mark_last_row(rows)}});
    rows.drop({width, width + 1});
  });
}

// Gives one row of NULLs if none came, and otherwise nothing.
class EmptyStreamDetector : public flow::Operator {
 public:
  Schema bind(flow::Binding& binding) override { return fields_ = binding.input; }
  void push(const Chunk& /*chunk*/, flow::Port& /*port*/) override { empty_ = false; }
  void finish(flow::Port& port) override {
    flow::ChunkBuilder built(fields_);
    if (empty_) built.end_row();
    port.emit(built.take());
  }

 private:
  Schema fields_;
  bool empty_ = true;
};

OperatorPtr translate_empty_stream(Step& /*step*/) { return std::make_unique<EmptyStreamDetector>(); }

const StepKinds kNeighbours{{"AnalyticQuery", translate_analytic},
                            {"DetectLastRow", translate_last_row},
                            {"BlockingStep", translate_blocking},
                            {"DetectEmptyStream", translate_empty_stream}};

}  // namespace
}  // namespace etl::kettle
