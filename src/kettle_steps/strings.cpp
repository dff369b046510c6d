// Steps that edit and join text.

#include "expression/unicode.hpp"
#include "kettle_steps/common.hpp"
#include "kettle_steps/text_edits.hpp"

namespace etl::kettle {
namespace {

std::string trim_expression(const std::string& text, Trim side) {
  if (side == Trim::None) return text;
  return fmt::format("{}trim({}, ' \t\r\n\f\v')", side == Trim::Left ? "l" : side == Trim::Right ? "r" : "", text);
}

// Puts what `edit` makes of each listed field's text in its place, or into a new field.
OperatorPtr editing_fields(Step& step,
                           std::string (*edit)(const Step&, const Element&, const Rows&, const std::string&)) {
  step.one_copy_suffices = true;
  return chain([&step, edit](const Rows& rows) {
    for (const Element& rule : step.xml.list("fields/field")) {
      if (!rule.has("in_stream_name")) continue;
      const std::string name = rule.text("in_stream_name");
      const std::string value = edit(step, rule, rows, text_at(rows, name));
      const std::string target = step.variables->expand(rule, "out_stream_name");
      if (target.empty()) {
        rows.set(rows.position(name), value);
      } else {
        rows.add(make_field(target, ValueType::String), value);
      }
    }
  });
}

std::string search_pattern(const Step& step, const Element& rule) {
  std::string pattern = step.variables->expand(rule, "replace_string");
  if (!rule.flag("use_regex")) pattern = flow::Regex::quote(pattern);
  if (rule.flag("whole_word")) pattern = "\\b" + pattern + "\\b";
  return fmt::format("{}{}{}", rule.flag("is_unicode") ? "(*UCP)" : "", rule.flag("case_sensitive") ? "" : "(?i)",
                     pattern);
}

OperatorPtr translate_replace(Step& step) {
  for (const Element& rule : step.xml.list("fields/field")) check_regex(step, search_pattern(step, rule));
  step.error_code = "ReplaceString001";
  return editing_fields(step, [](const Step& step, const Element& rule, const Rows& rows, const std::string& text) {
    std::string by = quote_text(rule.flag("set_empty_string") ? "" : step.variables->expand(rule, "replace_by_string"));
    if (rule.has("replace_field_by_string") && !rule.flag("set_empty_string"))
      by = text_at(rows, rule.text("replace_field_by_string"));
    return fmt::format("kettle_replace({}, {}, {})", text, quote_text(search_pattern(step, rule)), by);
  });
}

// Kettle skips each edit for empty text, and takes a code that it does not know for none.
std::string operate(const Step& step, const Element& rule, std::string text) {
  const auto edit = [&](const std::string& code) {
    if (std::string edited = edited_text(code, text); !edited.empty()) text = std::move(edited);
  };
  text = trim_expression(text, read_trim(rule));
  edit(rule.word("lower_upper"));
  const std::string side = to_lower(rule.word("padding_type"));
  const std::int64_t length = parse_integer(trim(step.variables->expand(rule, "pad_len"))).value_or(0);
  if ((side == "left" || side == "right") && length > 0) {
    text = fmt::format("if({0} = '', '', {1}pad({0}, {2}, {3}))", text, side[0], length,
                       quote_text(step.variables->expand(rule, "pad_char")));
  }
  if (same_name(rule.word("init_cap"), "yes")) edit("INIT_CAP");
  for (const char* tag : {"mask_xml", "digits", "remove_special_characters"}) edit(rule.word(tag));
  return text;
}

OperatorPtr translate_operations(Step& step) {
  for (const Element& rule : step.xml.list("fields/field")) {
    if (to_lower(rule.word("mask_xml")).ends_with("html")) rule.unsupported("HTML's entities");
  }
  step.error_code = "StringOperations001";
  return editing_fields(step, [](const Step& step, const Element& rule, const Rows&, const std::string& text) {
    return operate(step, rule, text);
  });
}

// Negative places count from the end.
Cell cut_text(std::string_view text, std::int64_t from, std::int64_t to) {
  const auto size = static_cast<std::int64_t>(data::count_characters(text));
  const auto part = [&](std::int64_t begin, std::int64_t end) {
    return Cell::of_bytes(flow::characters(text, begin, end - begin));
  };
  if (size > 0 && from >= 0 && to >= 0) {
    if (from > size || to < from) return {};
    if (to > 0) return part(from, to);
  } else if (size > 0 && from <= 0 && to < 0) {
    if (from < -size || from < to) return {};
    return part(std::max<std::int64_t>(size + to, 0), size + from);
  }
  return Cell::of_bytes(text);
}

flow::Signature bind_cut(flow::Call& call) {
  call.expect({flow::kText, flow::kInteger, flow::kInteger});
  return on_first(flow::row_by_row(
      flow::kText, [from = call.constant_integer(1), to = call.constant_integer(2)](flow::Cells cells, std::string&) {
        return cut_text(cells[0].bytes, from, to);
      }));
}

OperatorPtr translate_cut(Step& step) {
  step.error_code = "StringCut001";
  return editing_fields(step, [](const Step& step, const Element& rule, const Rows&, const std::string& text) {
    const auto place = [&](std::string_view tag) {
      return parse_integer(trim(step.variables->expand(rule, tag))).value_or(0);
    };
    return fmt::format("kettle_cut({}, '{}', '{}')", text, place("cut_from"), place("cut_to"));
  });
}

// The field as a text file would have it.
std::string concat_part(const Step& step, const Rows& rows, std::size_t position, const Element& rule) {
  const Field& field = rows.fields()[position];
  const bool plain = !rule || step.xml.flag("file/fast_dump");
  const bool is_text = value_type(field) == ValueType::String;
  Style style = plain ? style_of(field) : read_style(rule, value_type(field));
  if (style.mask.empty()) style.mask = style_of(field).mask;
  std::string text = converted(rows.at(position), ValueType::String, style);
  text = trim_expression(text, style.trim);
  if (!plain && style.length > 0 && is_text) text = fmt::format("rpad(left({0}, {1}), {1})", text, style.length);
  if (!plain && style.length > 0 && !is_text && step.xml.flag("file/pad"))
    text = fmt::format("rpad({}, {})", text, style.length);
  const std::string enclosure = step.text("enclosure");
  if (is_text && !enclosure.empty() && !step.xml.flag("file/fast_dump")) {
    const std::string mark = quote_text(enclosure);
    const std::string enclosed = fmt::format("{0} || replace({1}, {0}, {0} || {0}) || {0}", mark, text);
    const std::string separator = step.text("separator");
    if (step.xml.flag("enclosure_forced") && !step.xml.flag("file/pad")) {
      text = enclosed;
    } else if (!step.xml.flag("enclosure_fix_disabled")) {
      text = fmt::format("if(contains({0}, {1}) or contains({0}, {2}), {3}, {0})", text, mark,
                         separator.empty() ? mark : quote_text(separator), enclosed);
    }
  }
  return fmt::format("if({}, {}, {})", is_null(rows.at(position)), quote_text(rule.text("nullif")), text);
}

OperatorPtr translate_concat(Step& step) {
  for (const char* tag : {"header", "footer"}) step.xml.refuse_flag(tag);
  step.xml.refuse_text("endedLine");
  if (step.xml.integer("file/splitevery") > 0) step.xml.unsupported("splitevery");
  step.one_copy_suffices = true;
  return chain([&step](const Rows& rows) {
    const std::vector<Element> rules = step.xml.list("fields/field");
    const std::vector<std::size_t> positions = positions_of(rows, names_in(step.xml, "fields/field"));
    std::string joined = "concat_ws(" + quote_text(step.text("separator"));
    for (std::size_t i = 0; i < positions.size(); ++i)
      joined += ", " + concat_part(step, rows, positions[i], i < rules.size() ? rules[i] : Element());
    const Field field = make_field(step.text("ConcatFields/targetFieldName"), ValueType::String,
                                   {.length = step.xml.small_integer("ConcatFields/targetFieldLength", -1)});
    rows.add(field, joined + ")");
    if (!step.xml.flag("ConcatFields/removeSelectedFields")) return;
    rows.drop(positions);
    Schema fields(rows.fields().begin(), rows.fields().end() - 1);
    add_field(fields, field);
    rows.fields().back().name = fields.back().name;
  });
}

const flow::FunctionSet kCutting("kettle", {{"kettle_cut", bind_cut}});

const StepKinds kStrings{{"ReplaceString", translate_replace},
                         {"StringOperations", translate_operations, Input::Needed, "HTML's entities"},
                         {"StringCut", translate_cut},
                         {"ConcatFields", translate_concat, Input::Needed, "A header or footer"}};

}  // namespace
}  // namespace etl::kettle
