// Prices each call by the day's tariff. It needs only the SDK's headers:
//
//   g++ -std=c++17 -O2 -shared -fPIC -I include rate_calls.cpp -o $AUTO_HOME/plugins/rate_calls.so

#include <etlauto/plugin.hpp>
#include <map>

namespace {

struct Tariff {
  std::int64_t unit_seconds;
  std::int64_t unit_fen;
  std::int64_t night_fen;
};

std::int64_t number(const std::optional<std::string_view>& field) { return std::stoll(std::string(field.value())); }

std::map<std::string, Tariff, std::less<>> read_tariffs(const etlauto::Step& step) {
  std::map<std::string, Tariff, std::less<>> tariffs;
  step.query("SELECT call_type, unit_seconds, unit_fen, night_fen FROM tariff WHERE tx_date = ${TXDATE}", {},
             [&](const etlauto::Row& row) {
               if (number(row[1]) <= 0) throw std::runtime_error("a tariff's unit must be at least one second");
               tariffs.emplace(*row[0], Tariff{number(row[1]), number(row[2]), number(row[3])});
             });
  return tariffs;
}

struct RateCalls : etlauto::Plugin {
  static constexpr const char* kOptions[] = {"night_from", "night_to", nullptr};

  static void check(etlauto::Step& step) {
    if (step.option("night_from") <= step.option("night_to")) throw std::runtime_error("the night must span midnight");
  }

  // All of this is one transaction: if anything throws, the table stays as it was.
  static void run(etlauto::Step& step) {
    const auto tariffs = read_tariffs(step);
    const std::string date = step.date();
    const std::string night_from = step.option("night_from");
    const std::string night_to = step.option("night_to");
    step.count("deleted", step.execute("DELETE FROM rated_call WHERE tx_date = ${TXDATE}"));

    std::vector<std::vector<etlauto::Value>> rated;
    const auto write = [&] {
      step.insert("rated_call", {"tx_date", "cdr_id", "caller", "call_type", "seconds", "fee_fen"}, rated);
      step.count("inserted", static_cast<std::int64_t>(rated.size()));
      rated.clear();
    };
    step.query("SELECT cdr_id, caller, call_type, seconds, call_time FROM stg_cdr", {}, [&](const etlauto::Row& call) {
      const auto found = tariffs.find(*call[2]);
      if (found == tariffs.end()) throw std::runtime_error("no tariff for the call type " + std::string(*call[2]));
      const Tariff& tariff = found->second;
      const std::int64_t units = (number(call[3]) + tariff.unit_seconds - 1) / tariff.unit_seconds;
      const bool night = *call[4] >= night_from || *call[4] < night_to;
      rated.push_back({date, call[0], call[1], call[2], call[3], units * (night ? tariff.night_fen : tariff.unit_fen)});
      if (rated.size() == 10000) write();
    });
    write();
  }
};

}  // namespace

ETLAUTO_PLUGIN(RateCalls)
