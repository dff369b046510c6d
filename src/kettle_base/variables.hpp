#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/parameters.hpp"
#include "kettle_base/element.hpp"

namespace etl::kettle {

// How far up a variable is set: in the scope itself, and in that many of those around it. For a transformation
// Parent is the job that runs it; for a job entry it is the job above its own.
enum class Reach : std::uint8_t { Own, Parent, Grandparent, Root };

// The variables of the process, a job or a transformation. A scope starts as a copy of its parent. Safe from any
// thread.
class Variables {
 public:
  // The outermost scope.
  explicit Variables(ParameterMap values = {}) : values_(std::move(values)) {}
  explicit Variables(std::shared_ptr<Variables> parent) : values_(parent->all()), parent_(std::move(parent)) {}

  // The scope of the job or transformation `root`, with its internal variables and its parameters. A parameter has the
  // value in `given`, else its default. Other names in `given` become plain variables.
  static std::shared_ptr<Variables> of(const Element& root, std::shared_ptr<Variables> parent,
                                       const ParameterMap& given = {});

  std::optional<std::string> find(std::string_view name) const;
  std::string get(std::string_view name, std::string_view fallback = {}) const;
  // For switches such as KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL.
  bool is_on(std::string_view name) const;
  ParameterMap all() const;
  // No value removes it. Root also serves for Kettle's JVM.
  void set(const std::string& name, const std::optional<std::string>& value, Reach reach = Reach::Own);
  // How many scopes lie around this one; the process's is one of them.
  int depth() const { return parent_ ? parent_->depth() + 1 : 0; }

  // Replaces %%X%%, then ${X}, then $[41,42]. Values are expanded in turn; unknown names stay as they are written.
  std::string expand(std::string_view text) const;
  // The option's text, expanded.
  std::string expand(const Element& element, std::string_view path, std::string_view fallback = {}) const {
    return expand(element.text(path, fallback));
  }

 private:
  std::string substitute(std::string_view text, std::string_view open, std::string_view close, int depth) const;

  mutable std::mutex mutex_;
  ParameterMap values_;
  std::shared_ptr<Variables> parent_;
};

// Whether the text still names a variable, so that its value is known only in a run.
bool names_variable(std::string_view text);
// The parameters that a job or transformation declares, with their defaults.
ParameterMap declared_parameters(const Element& root);
// The name that a job or transformation gives itself, or else its file's.
std::string name_of(const Element& root);

// Java's .properties format, in UTF-8.
ParameterMap parse_properties(std::string_view text, const std::string& origin);

// Undoes the obfuscation of "Encrypted 2be9..."; other text is the password itself. Expands variables first.
std::string reveal_password(std::string_view stored, const Variables& variables);

}  // namespace etl::kettle
