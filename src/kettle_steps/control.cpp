// Steps that watch the run, hold it up or stop it.

#include <thread>

#include "base/time.hpp"
#include "kettle/plumbing.hpp"
#include "kettle_steps/common.hpp"

namespace etl::kettle {
namespace {

OperatorPtr translate_log(Step& step) {
  const std::string code = step.xml.word("loglevel", "log_level_basic");
  const Level level = find_level(code.substr(code.rfind('_') + 1)).value_or(Level::Basic);
  const std::int64_t most =
      step.xml.flag("limitRows") ? std::max<std::int64_t>(step.xml.integer("limitRowsNumber", 5), 1) : INT64_MAX;
  return chain([&step, level, most](const Rows& rows) {
    if (level == Level::Nothing) return;
    std::vector<std::pair<std::string, FieldText>> shown;
    for (const std::size_t position : positions_of(rows, names_in(step.xml, "fields/field"))) {
      const std::string& name = rows.fields()[position].name;
      shown.emplace_back(step.xml.flag("displayHeader") ? name + " = " : "", FieldText(rows, name));
    }
    rows.add_by_row({}, [&step, level, most, shown, message = step.text("logmessage"), count = std::int64_t{0}](
                            const Chunk& chunk, std::size_t row) mutable {
      if (++count > most) return Values();
      Texts lines{fmt::format("row {}", count)};
      if (!message.empty()) lines.push_back(message);
      for (const auto& [label, text] : shown) lines.push_back(label + text(chunk, row));
      step.log(level, join(lines, "\n"));
      return Values();
    });
  });
}

OperatorPtr translate_abort(Step& step) {
  const bool fails = step.xml.has("abort_option") ? same_name(step.xml.word("abort_option"), "ABORT_WITH_ERROR")
                                                  : step.xml.flag("abort_with_error", true);
  if (!fails) step.xml.unsupported("stopping with no error");
  return chain([&step](const Rows& rows) {
    const std::vector<Printer> printers(rows.fields().begin(), rows.fields().end());
    rows.add_by_row(
        {}, [&step, printers, allowed = step.integer("row_threshold", 0)](const Chunk& chunk, std::size_t row) mutable {
          Texts values;
          for (const Printer& printer : printers)
            values.push_back("[" + printer.text(chunk.cell(row, values.size())) + "]");
          if (allowed-- <= 0) fail("{}: {}", step.text("message", "a row came that stops the run"), join(values, ", "));
          step.log(step.xml.flag("always_log_rows") ? Level::Minimal : Level::Rowlevel, join(values, ", "));
          return Values();
        });
  });
}

// Rows go on one at a time, so that the next step feels the pause, and so does a cancellation.
class Delay : public flow::Operator {
 public:
  explicit Delay(Millis pause) : pause_(pause) {}

  Schema bind(flow::Binding& binding) override { return binding.input; }
  void push(const Chunk& chunk, flow::Port& port) override {
    constexpr Millis kNap = 100;
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      for (Millis left = pause_; left > 0; left -= kNap) {
        std::this_thread::sleep_for(std::chrono::milliseconds(std::min(left, kNap)));
        port.emit(Chunk());
      }
      port.emit(flow::slice(chunk, row, 1));
    }
  }

 private:
  Millis pause_;
};

OperatorPtr translate_delay(Step& step) {
  const Millis unit = std::array<Millis, 4>{
      kSecond, 1, kMinute, kHour}[step.xml.choice("scaletime", {"seconds", "milliseconds", "minutes", "hours"})];
  return std::make_unique<Delay>(
      step.previewing() ? 0 : std::clamp<std::int64_t>(step.integer("timeout", 0), 0, INT32_MAX) * unit);
}

OperatorPtr translate_wait(Step& step) {
  step.after = names_in(step.xml, "steps/step");
  step.one_copy_suffices = true;
  return make_pass();
}

OperatorPtr translate_metrics(Step& step) {
  step.after = names_in(step.xml, "steps/step");
  Schema fields;
  std::vector<std::size_t> chosen;
  std::size_t number = 0;
  for (const char* tag :
       {"stepnamefield", "stepidfield", "steplinesinputfield", "steplinesoutputfield", "steplinesreadfield",
        "steplinesupdatedfield", "steplineswrittentfield", "steplineserrorsfield", "stepsecondsfield"}) {
    if (step.xml.has(tag)) {
      fields.push_back(make_field(step.text(tag), number < 2 ? ValueType::String : ValueType::Integer));
      chosen.push_back(number);
    }
    ++number;
  }
  return make_source(fields, [&step, chosen] {
    std::vector<Values> rows;
    for (const std::string& name : step.after) {
      const auto counts = step.run.counts.find(step.run.prefix + name);
      const LineCounts lines = counts == step.run.counts.end() ? LineCounts() : line_counts(counts->second);
      Texts all{name, ""};
      for (const Element& other : step.run.root.list("step")) {
        if (other.text("name") == name) all[1] = other.word("type");
      }
      const Millis elapsed = wall_clock() - instant_of_date(step.run.started);
      for (const std::int64_t count :
           {lines.input, lines.output, lines.read, lines.updated, lines.written, lines.rejected, elapsed})
        all.push_back(std::to_string(count));
      Values& row = rows.emplace_back();
      for (const std::size_t each : chosen) row.emplace_back(all[each]);
    }
    return rows;
  });
}

const StepKinds kControl{{"WriteToLog", translate_log},
                         {"Abort", translate_abort, Input::Needed, "Stopping with no error"},
                         {"Delay", translate_delay},
                         {"BlockUntilStepsFinish", translate_wait},
                         {"StepsMetrics", translate_metrics, Input::Optional}};

}  // namespace
}  // namespace etl::kettle
