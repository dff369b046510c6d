#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>

struct duk_hthread;

namespace etl::flow {

inline constexpr std::size_t kMaxScriptBytes = std::size_t{256} << 20;

// The first stands for null and undefined. A Date comes as its milliseconds, and any other object as its text.
using ScriptValue = std::variant<std::monostate, bool, double, std::string>;

std::string text_of(const ScriptValue& value);

// JavaScript (ECMAScript 5.1), with no way to files or the network but the functions that it is given. A cancelled run
// stops it even in an endless loop. What a script throws arrives as a RowError that names the line.
class ScriptEngine {
 public:
  enum class Zone : std::uint8_t { Utc, Machine };  // the local time of its Dates
  using Function = std::function<ScriptValue(std::span<const ScriptValue> arguments)>;

  explicit ScriptEngine(Zone zone = Zone::Utc);
  ScriptEngine(const ScriptEngine&) = delete;
  ScriptEngine& operator=(const ScriptEngine&) = delete;
  ~ScriptEngine();

  // An Error that the function throws becomes the script's, which may catch it.
  void define(const std::string& name, Function function);
  void set(const std::string& name, const ScriptValue& value);
  // Gives the value of the last statement. `name` is for messages.
  ScriptValue run(std::string_view code, const std::string& name);
  static std::optional<std::string> syntax_error(std::string_view code, const std::string& name);

  // The rest is for those who use Duktape itself, always inside `guarded` or a function of `define_raw`.
  duk_hthread* heap() const { return heap_; }
  void guarded(const std::function<void()>& work);
  // The arguments are on the stack. It returns 1 if it has pushed a result.
  void define_raw(const std::string& name, std::function<int()> function);
  // Ends the script, whatever it catches, and throws this from `guarded`.
  void abort(std::exception_ptr reason) { aborted_ = std::move(reason); }

  // Leaves it on the stack as a function. `code` is a program, or else one function.
  void compile(std::string_view code, const std::string& name, bool is_function = false);
  // Holds the value on top for good, pops it, and returns the address by which to push it again.
  void* keep();
  void push(const ScriptValue& value);
  void push_text(std::string_view text);
  ScriptValue value_at(int index);
  // Makes the value a string where it is. The result may point into `scratch`.
  std::string_view text_at(int index, std::string& scratch);
  bool is_date(int index);
  // Takes the Date's microseconds since 1970 by the local clock. A RowError if it is not of the years 1 to 9999.
  std::int64_t local_micros(double instant) const;
  double instant_of(std::int64_t local_micros) const;

 private:
  friend bool script_must_stop(void* engine);
  static void* reallocate(void* engine, void* block, std::size_t size);
  static int dispatch(duk_hthread* heap);
  std::string take_error();

  Zone zone_;
  std::size_t held_ = 0;
  std::exception_ptr aborted_;
  std::deque<std::function<int()>> functions_;
  duk_hthread* heap_;
  unsigned kept_ = 0;
  void* date_class_ = nullptr;
};

}  // namespace etl::flow
