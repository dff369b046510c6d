#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace etl::masks {

inline constexpr std::string_view kDefaultDateMask = "yyyy/MM/dd HH:mm:ss.SSS";
inline constexpr std::string_view kDefaultTimestampMask = "yyyy/MM/dd HH:mm:ss.SSSSSSSSS";

struct DateOptions {
  bool lenient = false;  // February 30 is March 2
  // For Kettle's Timestamp type: four or more S are a fraction of a second, and text in SQL's notation is always read.
  bool timestamp = false;
  std::string zone;       // whose clocks the values show, as an IANA name; empty is the machine's
  std::string text_zone;  // whose clocks the text shows; empty is the same
};

struct DateLayout;

// Java's SimpleDateFormat in the US locale, as Kettle uses it, on microseconds since 1970-01-01 with no time zone. It
// is compiled once, may be shared by threads, and allocates nothing but room in `out`.
class DateMask {
 public:
  // Throws on a malformed pattern or an unknown zone.
  explicit DateMask(std::string_view pattern, const DateOptions& options = {});

  const std::string& pattern() const;
  // Whether it has names or weeks, so that another locale would give another result.
  bool depends_on_locale() const;

  // Appends to `out`.
  void format(std::int64_t micros, std::string& out) const;
  // False if the text does not fit, or is outside the years 1 to 9999. Text after the date is ignored.
  bool parse(std::string_view text, std::int64_t& micros) const;

 private:
  std::shared_ptr<const DateLayout> layout_;
};

}  // namespace etl::masks
