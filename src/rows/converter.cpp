#include "rows/converter.hpp"

#include <numeric>

#include "base/error.hpp"

namespace etl::data {
namespace {

std::string_view view_of(const std::optional<std::string>& text) {
  return text ? std::string_view(*text) : std::string_view();
}

void check_fits(const std::optional<std::string>& text, const Field& field) {
  if (!text) return;
  if (const auto reason = misfit(*text, field.type)) fail("the value given for column {}: {}", field.name, *reason);
}

}  // namespace

std::optional<std::string> misfit(std::string_view text, const Type& type, const Notation& notation) {
  std::string scratch;
  std::int64_t number = 0;
  const Problem problem = type.holds_bytes() ? parse_bytes(text, type, notation, scratch)
                                             : number_parser(type.kind)(text, type, notation, number);
  if (problem == Problem::None) return std::nullopt;
  return explain(problem, text, type, notation);
}

std::vector<ColumnRule> rules_by_position(const Schema& schema) {
  std::vector<ColumnRule> rules;
  rules.reserve(schema.size());
  for (const Field& field : schema) rules.push_back({.field = field, .source = rules.size()});
  return rules;
}

Converter::Converter(std::vector<ColumnRule> rules, Notation notation)
    : rules_(std::move(rules)), notation_(std::move(notation)) {
  for (const ColumnRule& rule : rules_) {
    schema_.push_back(rule.field);
    check_fits(rule.fallback, rule.field);
    for (const auto& [code, value] : rule.codes) {
      if (code != "*" || value != "*") check_fits(value, rule.field);
    }
  }
}

std::vector<Fault> Converter::convert(const TextRows& rows, std::string_view origin, Batch& batch) {
  kept_.resize(rows.size());
  std::iota(kept_.begin(), kept_.end(), 0);
  faults_.clear();
  convert_columns(rows, origin, batch);
  std::vector<Fault> faults;
  if (faults_.empty()) return faults;
  // Faults are rare, so it is cheaper to convert such a block twice than to be able to take rows out of a batch.
  std::erase_if(kept_, [&](std::size_t row) { return faults_.contains(row); });
  convert_columns(rows, origin, batch);
  for (auto& entry : faults_) faults.push_back(std::move(entry.second));
  return faults;
}

void Converter::convert_columns(const TextRows& rows, std::string_view origin, Batch& batch) {
  batch.rows = kept_.size();
  if (batch.columns.size() < rules_.size()) batch.columns.resize(rules_.size());
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const ColumnRule& rule = rules_[i];
    Column& column = batch.columns[i];
    column.reset(rule.field.type, batch.rows);
    const bool plain = rule.from == ColumnRule::From::Field && !rule.fallback && rule.codes.empty() && !rule.veto;
    if (rule.field.type.holds_bytes()) {
      plain ? convert_column<true, true>(rule, rows, origin, column)
            : convert_column<true, false>(rule, rows, origin, column);
    } else {
      plain ? convert_column<false, true>(rule, rows, origin, column)
            : convert_column<false, false>(rule, rows, origin, column);
    }
  }
}

template <bool kHoldsBytes, bool kPlain>
void Converter::convert_column(const ColumnRule& rule, const TextRows& rows, std::string_view origin, Column& column) {
  const Type& type = rule.field.type;
  const NumberParser parse_number = kHoldsBytes ? nullptr : number_parser(type.kind);
  const bool may_be_empty = type.kind == Kind::Text || type.kind == Kind::Binary || type.kind == Kind::Other;
  // Text of no more bytes than this needs no closer look.
  const bool only_length_counts = type.kind == Kind::Text && !type.stored_as_number;
  const std::size_t surely_fits = !only_length_counts ? 0 : type.length > 0 ? type.length : SIZE_MAX;
  const std::size_t count = kept_.size();
  for (std::size_t out = 0; out < count; ++out) {
    const std::size_t row = kept_[out];
    const Notation* notation = &notation_;
    std::string_view text;
    if (kPlain || rule.from == ColumnRule::From::Field) text = rows.at(row, rule.source);
    if (text.empty() && !may_be_empty) text = {};
    if constexpr (!kPlain) {
      if (rule.from == ColumnRule::From::Origin) text = origin;
      if (!substitute(rule, row, text, notation)) text = {};
    }
    if (is_null(text)) {
      if (!rule.field.nullable) note(row, rule, "null", "is empty, but a value is required");
      column.set_null(out);
      continue;
    }
    Problem problem = Problem::None;
    std::int64_t number = 0;
    if constexpr (kHoldsBytes) {
      if (text.size() > surely_fits) problem = parse_bytes(text, type, *notation, scratch_);
      column.set_bytes(out, text);
    } else {
      problem = parse_number(text, type, *notation, number);
      column.set_number(out, number);
    }
    if (problem != Problem::None) [[unlikely]] {
      note(row, rule, problem_code(problem), explain(problem, text, type, *notation));
    } else if (!kPlain && rule.veto) {
      ValueBuffer buffer;
      if (auto reason = rule.veto(kHoldsBytes ? text : format_number(type, number, buffer))) {
        note(row, rule, "value", std::move(*reason));
      }
    }
  }
}

bool Converter::substitute(const ColumnRule& rule, std::size_t row, std::string_view& text, const Notation*& notation) {
  if (!is_null(text) && !rule.codes.empty()) {
    auto found = rule.codes.find(text);
    if (found == rule.codes.end()) found = rule.codes.find("*");
    if (found == rule.codes.end()) {
      note(row, rule, "value", shown(text) + " is not one of the codes under \"translate\"");
      return false;
    }
    if (found->first != "*" || found->second != "*") {
      text = view_of(found->second);
      notation = &standard_;
    }
  }
  if (is_null(text)) {
    text = view_of(rule.fallback);
    notation = &standard_;
  }
  return true;
}

void Converter::note(std::size_t row, const ColumnRule& rule, std::string_view code, std::string reason) {
  faults_.try_emplace(row, Fault{row, rule.field.name, std::string(code), std::move(reason)});
}

}  // namespace etl::data
