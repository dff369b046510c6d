#include "kettle/plumbing.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kettle/rows.hpp"

namespace etl::kettle {
namespace {

class NoRows : public flow::Operator {
 public:
  Schema bind(flow::Binding& binding) override { return binding.input; }
  void push(const Chunk& /*chunk*/, flow::Port& /*port*/) override {}
};

class Dealer : public flow::Operator {
 public:
  explicit Dealer(std::vector<std::size_t> turns) : turns_(std::move(turns)), hands_(std::ranges::max(turns_)) {}

  Schema bind(flow::Binding& binding) override {
    for (std::size_t hand = 1; hand <= hands_.size(); ++hand) binding.add_output(std::to_string(hand), binding.input);
    return binding.input;
  }

  void push(const Chunk& chunk, flow::Port& port) override {
    for (flow::RowList& hand : hands_) hand.clear();
    for (std::uint32_t row = 0; row < chunk.rows; ++row) hands_[turns_[dealt_++ % turns_.size()] - 1].push_back(row);
    for (std::size_t hand = 0; hand < hands_.size(); ++hand) port.emit(flow::take(chunk, hands_[hand]), hand + 1);
  }

 private:
  std::vector<std::size_t> turns_;
  std::vector<flow::RowList> hands_;
  std::size_t dealt_ = 0;
};

}  // namespace

flow::OperatorPtr make_pass() {
  return chain([](const Rows& /*rows*/) {});
}

flow::OperatorPtr make_no_rows() { return std::make_unique<NoRows>(); }

flow::OperatorPtr make_dealer(std::vector<std::size_t> turns) { return std::make_unique<Dealer>(std::move(turns)); }

flow::OperatorPtr make_error_rows(const Step& step, const Element& handler) {
  return chain([&step, handler](const Rows& rows) {
    const std::size_t field = rows.fields().size() - 3;
    const std::size_t code = field + 1;
    const std::size_t reason = field + 2;
    // The user's names may be the engine's own.
    for (const std::size_t each : {field, code, reason}) rows.fields()[each].name += " of the engine";
    const auto add = [&](std::string_view tag, ValueType type, const std::string& expression) {
      const std::string name = step.variables->expand(handler, tag);
      if (!name.empty()) rows.add(make_field(name, type), expression);
    };
    // A step that finds several faults in a row joins their codes.
    const std::string codes = rows.at(code);
    add("nr_valuename", ValueType::Integer,
        step.code_separator.empty() ? "1"
                                    : fmt::format("1 + div(length({0}) - length(replace({0}, {1}, '')), length({1}))",
                                                  codes, flow::quote_text(step.code_separator)));
    add("descriptions_valuename", ValueType::String, rows.at(reason));
    add("fields_valuename", ValueType::String, rows.at(field));
    add("codes_valuename", ValueType::String, step.error_code.empty() ? codes : flow::quote_text(step.error_code));
    rows.drop({field, code, reason});
  });
}

flow::ErrorLimit read_error_limit(const Step& step, const Element& handler) {
  const auto number = [&](std::string_view tag) {
    return parse_integer(trim(step.variables->expand(handler, tag))).value_or(0);
  };
  flow::ErrorLimit limit;
  if (number("max_errors") > 0) limit.count = number("max_errors");
  if (number("max_pct_errors") > 0) {
    limit.percent = static_cast<double>(number("max_pct_errors"));
    limit.percent_from = std::max<std::int64_t>(1, number("min_pct_rows"));
  }
  return limit;
}

}  // namespace etl::kettle
