#include "kettle_base/variables.hpp"

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kettle_base/paths.hpp"

namespace etl::kettle {
namespace {

constexpr int kDeepestExpansion = 50;
constexpr int kMostSubstitutions = 1'000'000;
constexpr std::size_t kLongestExpansion = std::size_t{64} << 20;

// Replaces each stretch from `open` to `close` by what `replace` makes of its inside, if anything.
template <typename Replace>
std::string replace_between(std::string_view text, std::string_view open, std::string_view close, Replace replace) {
  std::string result;
  for (std::size_t begin = 0; (begin = text.find(open)) != std::string_view::npos;) {
    const std::size_t end = text.find(close, begin + open.size());
    if (end == std::string_view::npos) break;
    const std::optional<std::string> value = replace(text.substr(begin + open.size(), end - begin - open.size()));
    result += text.substr(0, value ? begin : end + close.size());
    if (value) result += *value;
    if (result.size() > kLongestExpansion) fail("variables expand to more than {} bytes", kLongestExpansion);
    text.remove_prefix(end + close.size());
  }
  return result += text;
}

std::optional<std::string> hex_bytes(std::string_view list) {
  std::string bytes;
  for (const std::string_view digits : split(list, ',')) {
    unsigned char byte = 0;
    const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
    if (problem != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

bool is_job(const Element& root) { return same_name(root.tag(), "job"); }

}  // namespace

std::shared_ptr<Variables> Variables::of(const Element& root, std::shared_ptr<Variables> parent,
                                         const ParameterMap& given) {
  auto scope = std::make_shared<Variables>(std::move(parent));
  ParameterMap& values = scope->values_;
  const std::string prefix = is_job(root) ? "Internal.Job." : "Internal.Transformation.";
  const std::string folder = file_uri(root.file().parent_path());
  values[prefix + "Name"] = name_of(root);
  values[prefix + "Filename.Name"] = root.file().filename();
  values[prefix + "Filename.Directory"] = folder;
  values[prefix + "Repository.Directory"] = folder;
  values["Internal.Entry.Current.Directory"] = folder;
  const ParameterMap declared = declared_parameters(root);
  for (const auto& [name, fallback] : declared) values[name] = fallback;
  for (const auto& [name, value] : given) {
    if (!value.empty() || !declared.contains(name)) values[name] = value;
  }
  return scope;
}

std::optional<std::string> Variables::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::string Variables::get(std::string_view name, std::string_view fallback) const {
  return find(name).value_or(std::string(fallback));
}

bool Variables::is_on(std::string_view name) const {
  const std::string value = to_lower(trim(get(name)));
  return value == "y" || value == "true";
}

ParameterMap Variables::all() const {
  const std::lock_guard lock(mutex_);
  return values_;
}

void Variables::set(const std::string& name, const std::optional<std::string>& value, Reach reach) {
  int above = reach == Reach::Root ? depth() : static_cast<int>(reach);
  for (Variables* scope = this; scope != nullptr && above-- >= 0; scope = scope->parent_.get()) {
    const std::lock_guard lock(scope->mutex_);
    if (value) {
      scope->values_[name] = *value;
    } else {
      scope->values_.erase(name);
    }
  }
}

std::string Variables::substitute(std::string_view text, std::string_view open, std::string_view close,
                                  int depth) const {
  // Variables that name each other twice over double the work at each level, even if they come to nothing.
  thread_local int substitutions = 0;
  if (depth == 0) substitutions = 0;
  return replace_between(text, open, close, [&](std::string_view name) -> std::optional<std::string> {
    const std::optional<std::string> value = find(name);
    if (!value) return std::nullopt;
    if (depth > kDeepestExpansion) fail("the variable {} is defined in terms of itself", name);
    if (++substitutions > kMostSubstitutions)
      fail("with {}, a text names variables more than the limit of {} times", name, kMostSubstitutions);
    return substitute(*value, open, close, depth + 1);
  });
}

std::string Variables::expand(std::string_view text) const {
  return replace_between(substitute(substitute(text, "%%", "%%", 0), "${", "}", 0), "$[", "]", hex_bytes);
}

bool names_variable(std::string_view text) {
  const auto encloses = [&](std::string_view open, std::string_view close) {
    const std::size_t begin = text.find(open);
    return begin != std::string_view::npos && text.find(close, begin + open.size()) != std::string_view::npos;
  };
  return encloses("${", "}") || encloses("%%", "%%");
}

ParameterMap declared_parameters(const Element& root) {
  ParameterMap declared;
  for (const Element& parameter : root.list(is_job(root) ? "parameters/parameter" : "info/parameters/parameter"))
    declared.emplace(parameter.word("name"), parameter.text("default_value"));
  return declared;
}

std::string name_of(const Element& root) {
  return root.word(is_job(root) ? "name" : "info/name", root.file().stem().native());
}

}  // namespace etl::kettle
