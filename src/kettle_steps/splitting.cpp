// Steps that take text apart.

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

struct Splitter {
  std::string delimiter;
  std::string enclosure;
  bool unwraps = false;

  // Takes the next piece off. A delimiter after an odd number of enclosures is part of it.
  std::string_view take(std::optional<std::string_view>& rest) const {
    const std::string_view text = *rest;
    bool enclosed = false;
    std::size_t at = 0;
    while (at < text.size() && (enclosed || delimiter.empty() || !text.substr(at).starts_with(delimiter))) {
      const bool mark = !enclosure.empty() && text.substr(at).starts_with(enclosure);
      enclosed ^= mark;
      at += mark ? enclosure.size() : 1;
    }
    rest = at < text.size() ? std::optional(text.substr(at + delimiter.size())) : std::nullopt;
    const std::string_view piece = text.substr(0, at);
    const bool wrapped =
        piece.size() >= 2 * enclosure.size() && piece.starts_with(enclosure) && piece.ends_with(enclosure);
    return unwraps && wrapped ? piece.substr(enclosure.size(), piece.size() - 2 * enclosure.size()) : piece;
  }
};

// kettle_piece(text, delimiter, enclosure, unwraps, skipped, id): the first piece that starts with the id, after
// skipping some.
flow::Signature bind_piece(flow::Call& call) {
  call.expect({flow::kText, flow::kText, flow::kText, flow::kInteger, flow::kInteger, flow::kText});
  const Splitter splitter{call.constant_text(1), call.constant_text(2), call.constant_integer(3) != 0};
  const auto find = [splitter, skipped = call.constant_integer(4), id = call.constant_text(5)](flow::Cells cells,
                                                                                               std::string&) {
    std::optional<std::string_view> rest = cells[0].bytes;
    for (std::int64_t number = 0; rest; ++number) {
      const std::string_view piece = splitter.take(rest);
      if (number >= skipped && piece.starts_with(id)) return Cell::of_bytes(piece);
    }
    return Cell{};
  };
  return on_first(flow::row_by_row(flow::kText, find));
}

OperatorPtr translate_splitter(Step& step) {
  const std::vector<Element> targets = step.xml.list("fields/field");
  for (const Element& target : targets) read_field(target);
  step.one_copy_suffices = true;
  return chain([&step, targets](const Rows& rows) {
    const std::size_t position = rows.position(step.xml.text("splitfield"));
    const bool by_id = !targets.empty() && targets[0].has("id");
    // The pieces take the place of the field.
    Texts values;
    Schema wanted;
    const auto keep = [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i) {
        values.push_back(rows.at(i));
        add_field(wanted, rows.fields()[i]);
      }
    };
    keep(0, position);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const std::string id = by_id ? targets[i].text("id") : std::string();
      std::string piece =
          fmt::format("kettle_piece({}, {}, {}, {:d}, {}, {})", converted(rows.at(position), ValueType::String),
                      quote_text(step.text("delimiter")), quote_text(step.text("enclosure")),
                      step.variables->is_on("KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE"), by_id ? 0 : i, quote_text(id));
      if (targets[i].flag("idrem")) piece = fmt::format("substr({}, {})", piece, data::count_characters(id) + 1);
      add_field(wanted, read_field(targets[i]));
      values.push_back(parsed(piece, wanted.back(), targets[i].text("nullif"), targets[i].text("ifnull")));
    }
    keep(position + 1, rows.fields().size());
    rows.select(values, wanted);
  });
}

OperatorPtr translate_split_rows(Step& step) {
  const std::string delimiter = step.text("delimiter");
  const bool regex = step.xml.flag("delimiter_is_regex");
  if (regex) check_regex(step, delimiter);
  if (delimiter.empty()) step.xml.unsupported("no delimiter");
  return chain([&step, delimiter, regex](const Rows& rows) {
    const bool numbered = step.xml.flag("rownum");
    const bool restarts = step.xml.flag("resetrownumber");
    Schema wanted = rows.fields();
    add_field(wanted, make_field(step.xml.text("newfield"), ValueType::String));
    Json link{{"split_rows", fmt::format("coalesce({}, '')", text_at(rows, step.text("splitfield")))},
              {regex ? "pattern" : "delimiter", regex ? from_java_regex(delimiter) : delimiter},
              {"into", wanted.back().name}};
    add_field(wanted, make_field(step.text("rownum_field"), ValueType::Integer));
    if (numbered && restarts) link["number"] = wanted.back().name;
    rows.link(link);
    const std::size_t piece = wanted.size() - 2;
    rows.set(piece, fmt::format("coalesce({}, '')", rows.at(piece)));
    if (numbered && !restarts) add_row_number(rows, wanted.back().name);
  });
}

std::string regex_with_flags(const Step& step) {
  std::string flags;
  for (const auto& [tag, letter] :
       {std::pair("caseinsensitive", 'i'), {"comment", 'x'}, {"dotall", 's'}, {"multiline", 'm'}}) {
    if (step.xml.flag(tag)) flags += letter;
  }
  const std::string pattern = step.xml.flag("usevar") ? step.text("script") : step.xml.text("script");
  return (step.xml.flag("unix") ? "(*LF)" : "") + (flags.empty() ? pattern : fmt::format("(?{}){}", flags, pattern));
}

OperatorPtr translate_regex(Step& step) {
  step.xml.refuse_flag("canoneq", "matching by canonical equivalence");
  check_regex(step, regex_with_flags(step));
  std::vector<Element> groups;
  if (step.xml.flag("allowcapturegroups")) groups = step.xml.list("fields/field");
  for (const Element& group : groups) read_field(group);
  step.error_code = "REGEX001";
  step.one_copy_suffices = true;
  return chain([&step, groups](const Rows& rows) {
    const std::string pattern = regex_with_flags(step);
    const std::size_t count = flow::Regex(from_java_regex(pattern)).groups();
    if (!groups.empty() && groups.size() != count)
      fail("the pattern has {} groups, but {} fields take them", count, groups.size());
    const std::string text = present(text_at(rows, step.xml.text("matcher")));
    Schema wanted = rows.fields();
    Texts values;
    for (std::size_t i = 0; i < wanted.size(); ++i) values.push_back(rows.at(i));
    // `value` is given the text of the field that is replaced, if any.
    const auto put = [&](const Field& field, const auto& value) {
      const auto old = step.xml.flag("replacefields") ? data::find_field(rows.fields(), field.name) : std::nullopt;
      if (old) {
        values[*old] = value(converted(rows.at(*old), ValueType::String));
        wanted[*old] = field;
      } else {
        values.push_back(value("null"));
        add_field(wanted, field);
      }
    };
    if (const std::string name = step.text("resultfieldname"); !name.empty()) {
      put(make_field(name, ValueType::Boolean), [&](const std::string&) {
        return fmt::format("kettle_true(kettle_matches({}, {}), 0)", text, quote_text(pattern));
      });
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (!groups[i].has("name")) continue;
      const Field field = read_field(groups[i]);
      put(field, [&](const std::string& old) {
        const std::string group =
            fmt::format("coalesce(kettle_group({}, {}, {}), {})", text, quote_text(pattern), i + 1, old);
        return parsed(group, field, groups[i].text("nullif"), groups[i].text("ifnull"));
      });
    }
    rows.select(values, wanted);
  });
}

const flow::FunctionSet kPieces("kettle", {{"kettle_piece", bind_piece}});

const StepKinds kSplitting{{"FieldSplitter", translate_splitter},
                           {"SplitFieldToRows3", translate_split_rows},
                           {"RegexEval", translate_regex, Input::Needed, "Canonical equivalence"}};

}  // namespace
}  // namespace etl::kettle
