// Steps that sort rows, and that drop those that are alike.

#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

// The keys keep their order and their rule for case, and later steps compare by them.
Json sort_keys(const Rows& rows, const std::vector<Element>& keys, bool sets_case) {
  Json order = Json::array();
  for (const Element& key : keys) {
    const std::size_t position = rows.position(key.text("name"));
    Style style = style_of(rows.fields()[position]);
    style.descending = !key.flag("ascending");
    if (sets_case) style.ignore_case = !key.flag("case_sensitive", true);
    rows.fields()[position].style = style;
    order.push_back(sort_key(rows, position) + (style.descending ? " desc" : ""));
  }
  return order;
}

Json comparison_keys(const Rows& rows, const Texts& names) {
  Json keys = Json::array();
  for (const std::size_t position : positions_of(rows, names)) keys.push_back(sort_key(rows, position));
  return keys;
}

OperatorPtr translate_sort(Step& step) {
  const std::vector<Element> keys = step.xml.list("fields/field");
  for (const Element& key : keys) key.refuse_flag("collator_enabled", "sorting by a locale's collator");
  return chain([&step, keys](const Rows& rows) {
    if (keys.empty()) return;
    rows.link(Json{{"sort", sort_keys(rows, keys, true)}});
    if (step.xml.flag("unique_rows"))
      rows.link(Json{{"unique", comparison_keys(rows, names_in(step.xml, "fields/field"))}, {"adjacent", true}});
  });
}

// Merging sorted streams gives what sorting them all would.
OperatorPtr translate_sorted_merge(Step& step) {
  return chain([keys = step.xml.list("fields/field")](const Rows& rows) {
    if (!keys.empty()) rows.link(Json{{"sort", sort_keys(rows, keys, false)}});
  });
}

// Shows a native operator's further output as its rejected rows.
class RejectingDuplicates : public Wrapper {
 public:
  RejectingDuplicates(OperatorPtr inner, flow::RowFault fault) : Wrapper(std::move(inner)), fault_(std::move(fault)) {}

 private:
  void emit(const Chunk& chunk, std::size_t output) override {
    if (output == 0) return outer().emit(chunk);
    flow::Faults faults;
    for (std::size_t row = 0; row < chunk.rows; ++row) faults.add(row, fault_);
    outer().reject(chunk, faults);
  }

  flow::RowFault fault_;
};

void link_unique(const Step& step, const Rows& rows, const Json& native) {
  if (!step.handles_errors || !step.xml.flag("reject_duplicate_row")) return rows.link(native);
  const flow::RowFault fault{join(names_in(step.xml, "fields/field"), ","), "duplicate",
                             step.text("error_description")};
  rows.link(std::make_unique<RejectingDuplicates>(native_operator(rows, native), fault));
}

OperatorPtr translate_unique(Step& step) {
  step.error_code = "UNR001";
  return chain([&step](const Rows& rows) {
    for (const Element& key : step.xml.list("fields/field")) {
      Field& field = rows.fields()[rows.position(key.text("name"))];
      Style style = style_of(field);
      style.ignore_case = key.flag("case_insensitive");
      field.style = style;
    }
    Json native{{"unique", comparison_keys(rows, names_in(step.xml, "fields/field"))}, {"adjacent", true}};
    if (step.xml.flag("count_rows")) native["count"] = free_name(rows, step.xml.text("count_field"));
    link_unique(step, rows, native);
  });
}

OperatorPtr translate_hashed_unique(Step& step) {
  step.error_code = "UNRH001";
  return chain([&step](const Rows& rows) {
    Json keys = Json::array();
    for (const std::size_t position : positions_of(rows, names_in(step.xml, "fields/field")))
      keys.push_back(rows.at(position));
    link_unique(step, rows, Json{{"unique", keys}});
  });
}

const StepKinds kOrdering{{"SortRows", translate_sort, Input::Needed, "A locale's collator"},
                          {"SortedMerge", translate_sorted_merge},
                          {"Unique", translate_unique},
                          {"UniqueRowsByHashSet", translate_hashed_unique}};

}  // namespace
}  // namespace etl::kettle
