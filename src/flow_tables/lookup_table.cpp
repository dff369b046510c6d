// Adds columns of the table's row that has each row's key. The keys that a chunk brings anew are asked for together.

#include <unordered_map>

#include "base/json.hpp"
#include "base/text.hpp"
#include "flow/pieces.hpp"
#include "flow/registry.hpp"
#include "flow_tables/operators.hpp"
#include "flow_tables/query_columns.hpp"

namespace etl::flow {
namespace {

class TableLookup final : public Operator {
 public:
  TableLookup(Link link, LookupPlan plan) : link_(std::move(link)), plan_(std::move(plan)) {}

  Schema bind(Binding& binding) override {
    binding.require_input();
    binding.memory_claims = 1;
    const std::string name = link_.context->expand(plan_.table);
    binding.reads(link_.table(name), {});
    table_ = data::describe_table(link_.reading(), name);
    key_.emplace(binding, link_, table_, plan_.key);
    plan_.preloaded = plan_.preloaded && key_->by_equality();
    for (const LookupPlan::Taken& taken : plan_.taken) {
      columns_.push_back(table_.column(taken.column));
      fields_.push_back(link_.field_of(columns_.back()));
    }
    Schema output = binding.input;
    Schema added = binding.reads(link_.table(name), fields_);
    for (std::size_t i = 0; i < added.size(); ++i) {
      added[i].name = plan_.taken[i].name;
      add_unique_field(output, data::looked_up(added[i]));
    }
    if (!plan_.found_field.empty()) add_unique_field(output, {plan_.found_field, kBoolean});
    forget();
    return output;
  }

  void push(const Chunk& chunk, Port& port) override {
    if (plan_.preloaded && !std::exchange(loaded_, true)) preload(port);
    if (!plan_.preloaded && (!plan_.cached || cached_bytes_ > port.memory())) forget();
    Faults faults;
    const std::vector<Row> keys = key_->keys(chunk, faults);
    const std::vector<const std::uint32_t*> places = find(keys, faults, port);
    RowList kept;
    RowList sources;
    for (std::uint32_t row = 0; row < chunk.rows; ++row) {
      if (places[row] == nullptr) continue;
      const std::uint32_t place = *places[row];
      if (const auto fault = judge(place, keys[row])) {
        faults.add(row, *fault);
      } else if (place != kMissing || plan_.missing == LookupPlan::Missing::Keep) {
        kept.push_back(row);
        sources.push_back(place);
      }
    }
    port.reject(chunk, faults);
    const auto bytes = [&](Piece piece) {
      std::size_t sum = 0;
      for (const Column& column : values_) sum += bytes_taken(column, piece.of(sources));
      return sum;
    };
    for (const Piece piece : cut_into_pieces(kept.size(), bytes))
      port.emit(extended(piece.count == chunk.rows ? chunk : take(chunk, piece.of(kept)), piece.of(sources)));
  }

 private:
  static constexpr std::uint32_t kMissing = 0;  // the row of the defaults

  Chunk extended(Chunk rows, RowSpan places) const {
    for (const Column& column : values_) rows.columns.push_back(take(column, places));
    if (plan_.found_field.empty()) return rows;
    auto found = std::make_shared<Column>(kBoolean, 0);
    for (const std::uint32_t place : places) found->add(Cell::of_number(place != kMissing ? 1 : 0));
    rows.columns.push_back(std::move(found));
    return rows;
  }

  void forget() {
    places_.clear();
    troubles_.clear();
    values_.clear();
    for (const Field& field : fields_) values_.emplace_back(field.type, 0);
    rows_ = 0;
    cached_bytes_ = 0;
    Row defaults;
    for (const LookupPlan::Taken& taken : plan_.taken) defaults.push_back(taken.fallback);
    keep(defaults);
    if (!troubles_.empty()) fail("the default of {}: {}", troubles_[0].field, troubles_[0].reason);
  }

  std::uint32_t keep(const Row& row) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      Cell cell;
      try {
        cell = result_cell(view_of(row[i]), fields_[i].type, scratch_);
      } catch (const RowError& error) {
        troubles_[rows_] = {fields_[i].name, error.code, error.what()};
      }
      values_[i].add(cell);
      cached_bytes_ += cell.bytes.size() + sizeof cell.number;
    }
    return rows_++;
  }

  void preload(Port& port) {
    Connection& connection = link_.reading();
    Schema all = columns_;
    const Schema& key_columns = key_->operands().columns();
    all.insert(all.end(), key_columns.begin(), key_columns.end());
    const std::string order = plan_.order.empty() ? "" : " ORDER BY " + plan_.order;
    const auto cursor =
        connection.open(fmt::format("SELECT {} FROM {}{}", connection.name_list(all), table_.sql, order));
    Row values(columns_.size());
    Row key(key_columns.size());
    for (data::TextRows rows; cursor->next(rows); port.count("read", static_cast<std::int64_t>(rows.size()))) {
      for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t i = 0; i < all.size(); ++i) {
          const std::string_view text = rows.at(row, i);
          if (i < values.size()) {
            values[i] = data::is_null(text) ? Value() : Value(text);
          } else {
            key[i - values.size()] = text.empty() ? Value() : Value(comparable(text, all[i].type));
          }
        }
        places_[identity_of(key)] = keep(values);
      }
    }
  }

  // Where each row's values are kept; null for a faulty row.
  std::vector<const std::uint32_t*> find(const std::vector<Row>& keys, const Faults& faults, Port& port) {
    std::vector<const std::uint32_t*> places(keys.size());
    std::vector<const Row*> asked;
    std::vector<std::uint32_t*> answers;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (!faults.empty() && faults.has(row)) continue;
      if (plan_.preloaded) {
        const auto known = places_.find(identity_of(keys[row]));
        places[row] = known == places_.end() ? &kMissing : &known->second;
        continue;
      }
      const auto [entry, added] = places_.try_emplace(identity_of(keys[row]), kMissing);
      places[row] = &entry->second;
      if (!added) continue;
      cached_bytes_ += entry->first.size() + 2 * sizeof *entry;
      asked.push_back(&keys[row]);
      answers.push_back(&entry->second);
    }
    if (asked.empty()) return places;
    const auto found = key_->find(link_.reading(), asked, columns_, plan_.order);
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i].empty()) continue;
      *answers[i] = keep(found[i][0]);
      port.count("read", 1);
      if (found[i].size() == 1 || !plan_.refuses_several) continue;
      troubles_[*answers[i]] = {
          "", "duplicate", fmt::format("{} has {} rows for {}", table_.name, found[i].size(), shown_key(*asked[i]))};
    }
    return places;
  }

  std::optional<RowFault> judge(std::uint32_t place, const Row& key) const {
    if (place == kMissing && plan_.missing == LookupPlan::Missing::Reject) {
      return RowFault{"", "missing", fmt::format("{} has no row for {}", table_.name, shown_key(key))};
    }
    const auto trouble = troubles_.find(place);
    return trouble == troubles_.end() ? std::nullopt : std::optional(trouble->second);
  }

  Link link_;
  LookupPlan plan_;
  data::Table table_;
  std::optional<TableKey> key_;
  Schema columns_;
  Schema fields_;
  std::unordered_map<std::string, std::uint32_t> places_;
  std::vector<Column> values_;
  std::map<std::uint32_t, RowFault> troubles_;  // by place
  std::uint32_t rows_ = 0;
  std::size_t cached_bytes_ = 0;
  bool loaded_ = false;
  std::string scratch_;
};

OperatorPtr make_lookup_table(const ObjectReader& options, Context& context) {
  LookupPlan plan{.table = options.required_text("lookup_table"),
                  .key = read_key_tests(options, "key"),
                  .taken = read_taken(options),
                  .order = options.text("order_by"),
                  .refuses_several = !options.has("order_by"),
                  .missing = static_cast<LookupPlan::Missing>(options.choice("missing", {"null", "reject", "drop"})),
                  .cached = options.flag("cache", true),
                  .found_field = options.text("found")};
  return make_table_lookup(read_link(options, context), std::move(plan));
}

const OperatorKind kLookupTable({"lookup_table",
                                 {"connection", "key", "take", "defaults", "order_by", "missing", "cache", "found"},
                                 Role::Follower,
                                 make_lookup_table});

}  // namespace

std::vector<LookupPlan::Taken> read_taken(const ObjectReader& options) {
  std::vector<LookupPlan::Taken> taken;
  for (const auto& [name, column] : read_column_values(options, "take"))
    taken.push_back({parse_field(column).name, name});
  for (const auto& [name, value] : options.members("defaults")) {
    const auto found = std::ranges::find(taken, to_lower(name), [](const auto& each) { return to_lower(each.name); });
    if (found == taken.end()) options.reject("defaults", fmt::format("names {}, which is not under \"take\"", name));
    if (value->is_number_float())
      options.reject("defaults", fmt::format("needs the value of {} in double quotes", name));
    if (!value->is_null()) found->fallback = value->is_string() ? value->get<std::string>() : value->dump();
  }
  return taken;
}

OperatorPtr make_table_lookup(Link link, LookupPlan plan) {
  return std::make_unique<TableLookup>(std::move(link), std::move(plan));
}

}  // namespace etl::flow
