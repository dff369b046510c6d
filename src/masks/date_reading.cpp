// Reads a date field by field, and works out the moment as Java's calendar does.

#include <algorithm>
#include <charconv>
#include <span>

#include "masks/date_layout.hpp"
#include "rows/moments.hpp"

namespace etl::masks {
namespace {

using data::kMicrosPerDay;
using data::kMicrosPerSecond;

struct ZoneName {
  std::string_view name;
  int hours;
};

// The text's own zone comes first, so CST is Chinese time in Shanghai.
constexpr auto kZoneNames = std::to_array<ZoneName>(
    {{"UTC", 0},  {"GMT", 0},  {"WET", 0},  {"WEST", 1}, {"BST", 1},  {"CET", 1},  {"CEST", 2},
     {"EET", 2},  {"EEST", 3}, {"MSK", 3},  {"HKT", 8},  {"JST", 9},  {"KST", 9},  {"EST", -5},
     {"EDT", -4}, {"CST", -6}, {"CDT", -5}, {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7}});

bool starts_like(std::string_view text, std::string_view word) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c | 0x20 : c; };
  return std::ranges::equal(text.substr(0, word.size()), word, {}, lower, lower);
}

bool in_known_years(std::int64_t micros) {
  return micros >= first_of_month(1, 1) * kMicrosPerDay && micros < first_of_month(10'000, 1) * kMicrosPerDay;
}

// The fields that a text gave, by pattern letter. Where they overlap, the later one counts.
class DateFields {
 public:
  void set(char letter, int value) { slots_[letter - 'A'] = {value, ++last_turn_}; }
  int value(char letter, int fallback = 0) const { return turn(letter) > 0 ? slots_[letter - 'A'].value : fallback; }

  std::int64_t days() const {
    if (by_week_year()) return day_of_week_number(first_of_month(value('Y'), 1), value('w', 1));
    const int year = value('y', 1970);
    const std::int64_t month = first_of_month(year, value('M', 1));
    switch (deciding_letter()) {
      case 'D':
        return first_of_month(year, 1) + value('D') - 1;
      case 'w':
        return day_of_week_number(first_of_month(year, 1), value('w'));
      case 'W':
        return day_of_week_number(month, value('W'));
      case 'F':
        return month + (value('E') - day_of_week(month) + 7) % 7 + (value('F', 1) - std::int64_t{1}) * 7;
      default:
        return month + value('d', 1) - 1;
    }
  }

  std::int64_t millis_of_day() const {
    const bool by_half_day = turn('H') == 0 || both('K', 'a') > turn('H');
    const std::int64_t hour = by_half_day ? std::int64_t{value('K')} + value('a') * 12 : value('H');
    return ((hour * 60 + value('m')) * 60 + value('s')) * 1000 + value('S');
  }

  // Whether nothing rolled over, and no two fields disagree.
  bool describe(const Moment& moment) const {
    return std::ranges::all_of(std::string_view(by_week_year() ? "YwEHKamsS" : "yMdDwWFEHKamsS"),
                               [&](char letter) { return turn(letter) == 0 || value(letter) == moment.field(letter); });
  }

 private:
  int turn(char letter) const { return slots_[letter - 'A'].turn; }
  int both(char one, char other) const {
    return turn(one) > 0 && turn(other) > 0 ? std::max(turn(one), turn(other)) : 0;
  }
  bool by_week_year() const { return turn('Y') > turn('y'); }

  std::int64_t day_of_week_number(std::int64_t first_day, std::int64_t week) const {
    return first_day - day_of_week(first_day) + (week - 1) * 7 + value('E');
  }

  char deciding_letter() const {
    std::pair best{std::max(turn('d'), turn('D')), turn('D') > turn('d') ? 'D' : 'd'};
    for (const char week : {'W', 'F', 'w'}) {
      if (both(week, 'E') > best.first) best = {both(week, 'E'), week};
    }
    if (best.first > 0) return best.second;
    for (const char letter : {'W', 'F', 'w', 'E'}) {
      if (turn(letter) > best.first) best = {turn(letter), letter == 'E' ? 'F' : letter};
    }
    return best.second;
  }

  struct Slot {
    int value = 0;
    int turn = 0;
  };
  std::array<Slot, 'z' - 'A' + 1> slots_{};
  int last_turn_ = 0;
};

class DateReading {
 public:
  DateReading(const DateLayout& layout, std::string_view text) : layout_(layout), text_(text) {}

  bool read(std::int64_t& micros) {
    for (std::size_t i = 0; i < layout_.items.size(); ++i) {
      const DateLayout::Item& item = layout_.items[i];
      const bool abuts = i + 1 < layout_.items.size() && layout_.items[i + 1].is_number();
      if (item.letter == 0 ? !take(item.text) : !read_field(item, abuts)) return false;
    }
    if (!work_out(micros)) return false;
    if (short_year_ != 0 && micros < layout_.century_start) {
      fields_.set(short_year_, fields_.value(short_year_) + 100);
      if (!work_out(micros)) return false;
    }
    return !layout_.needs_zone || move_to_zone(micros);
  }

 private:
  bool take(std::string_view word) {
    if (!text_.starts_with(word)) return false;
    text_.remove_prefix(word.size());
    return true;
  }

  bool read_field(const DateLayout::Item& item, bool abuts) {
    if (layout_.is_fraction(item)) return read_fraction(item.width);
    // Where another number follows directly, the width tells where this one ends.
    const auto width = static_cast<std::size_t>(item.width);
    if (abuts && item.is_number() && text_.size() < width) return false;
    const char* const end = abuts && item.is_number() ? text_.begin() + width : text_.end();
    // Blanks are passed over before a number or a zone, but not before a name.
    if (item.is_number() || item.letter == 'z' || item.letter == 'Z' || item.letter == 'X') {
      text_.remove_prefix(std::min(text_.find_first_not_of(" \t"), text_.size()));
    }
    if (item.is_number()) return text_.begin() < end && read_number(item, end);
    constexpr std::array<std::string_view, 2> kHalves{"AM", "PM"};
    constexpr std::array<std::string_view, 1> kEras{"AD"};
    switch (item.letter) {
      case 'G':
        return read_name('G', kEras, 0);
      case 'a':
        return read_name('a', kHalves, 0);
      case 'E':
        return read_name('E', kDayNames, 0);
      case 'X':
        return take("Z") ? (offset_ = 0, true) : read_offset(item.width == 3, item.width > 1);
      case 'z':
      case 'Z':
        return read_zone();
      default:
        return read_name('M', kMonthNames, 1);
    }
  }

  bool read_number(const DateLayout::Item& item, const char* end) {
    int value = 0;
    const auto [after, error] = std::from_chars(text_.begin(), end, value);
    if (error != std::errc{}) return false;
    const bool two_digits = after - text_.begin() == 2 && text_[0] != '-';
    text_ = {after, text_.end()};
    const char letter = item.letter;
    if (letter == 'h' || letter == 'k' || letter == 'u') {
      const int most = letter == 'h' ? 12 : letter == 'k' ? 24 : 7;
      if ((!layout_.lenient || letter == 'u') && (value < 1 || value > most)) return false;
      fields_.set(letter == 'h' ? 'K' : letter == 'k' ? 'H' : 'E', value == most ? 0 : value);
    } else if ((letter == 'y' || letter == 'Y') && item.width <= 2 && two_digits) {
      const int first = Moment(layout_.century_start).year;
      if (value == first % 100) short_year_ = letter;
      fields_.set(letter, first + (value - first % 100 + 100) % 100);
    } else {
      fields_.set(letter == 'L' ? 'M' : letter, value);
    }
    return true;
  }

  // Digits past the sixth must be zeros: dropping others would change the value.
  bool read_fraction(int width) {
    int count = 0;
    for (; count < width && !text_.empty() && data::is_digit(text_[0]); ++count, text_.remove_prefix(1)) {
      if (count >= data::kMicroDigits && text_[0] != '0') return false;
      if (count < data::kMicroDigits)
        fraction_ += (text_[0] - '0') * data::kPowersOfTen[data::kMicroDigits - 1 - count];
    }
    return count > 0;
  }

  bool read_name(char letter, std::span<const std::string_view> names, int first) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string_view name = starts_like(text_, names[i]) ? names[i] : names[i].substr(0, 3);
      if (!starts_like(text_, name)) continue;
      text_.remove_prefix(name.size());
      fields_.set(letter, first + static_cast<int>(i));
      return true;
    }
    return false;
  }

  bool read_zone() {
    if (text_.starts_with('+') || text_.starts_with('-')) return read_offset(false, true);
    if (take("GMT+") || take("GMT-")) {
      text_ = {text_.begin() - 1, text_.end()};
      return read_offset(true, true, text_.size() > 2 && text_[2] == ':' ? 1 : 2);
    }
    const auto letters = std::ranges::find_if(text_, [](char c) { return (c | 0x20) < 'a' || (c | 0x20) > 'z'; });
    zone_name_ = {text_.begin(), letters};
    text_.remove_prefix(zone_name_.size());
    return !zone_name_.empty();
  }

  bool read_offset(bool with_colon, bool with_minutes, std::size_t hour_digits = 2) {
    const bool behind = take("-");
    if (!behind && !take("+")) return false;
    const auto number = [&](std::size_t digits, unsigned most, unsigned& value) {
      if (text_.size() < digits) return false;
      const char* end = text_.begin() + digits;
      const bool whole = std::from_chars(text_.begin(), end, value).ptr == end;
      text_.remove_prefix(digits);
      return whole && value <= most;
    };
    unsigned hours = 0;
    unsigned minutes = 0;
    if (!number(hour_digits, 23, hours)) return false;
    if (with_minutes && ((with_colon && !take(":")) || !number(2, 59, minutes))) return false;
    offset_ = static_cast<int>(hours * 60 + minutes) * (behind ? -60 : 60);
    return true;
  }

  bool work_out(std::int64_t& micros) const {
    const std::int64_t millis = fields_.millis_of_day();
    const std::int64_t days = fields_.days();
    constexpr std::int64_t kBeyondAnyDate = 10'000'000;
    if (std::abs(days) > kBeyondAnyDate) return false;
    micros = days * kMicrosPerDay + millis * 1000 + fraction_;
    return in_known_years(micros) && (layout_.lenient || fields_.describe(Moment(micros)));
  }

  std::optional<int> offset_by_name(std::int64_t micros) const {
    const auto is_named = [&](std::string_view name) {
      return name.size() == zone_name_.size() && starts_like(zone_name_, name);
    };
    for (const std::int64_t when : {micros, micros + 182 * kMicrosPerDay}) {
      const auto own = zone_at(when, layout_.text_zone);
      if (is_named(own.abbr)) return own.offset;
    }
    const auto* known = std::ranges::find_if(kZoneNames, is_named, &ZoneName::name);
    return known == kZoneNames.end() ? std::nullopt : std::optional(known->hours * 3600);
  }

  bool move_to_zone(std::int64_t& micros) {
    if (!zone_name_.empty()) {
      offset_ = offset_by_name(micros);
      if (!offset_) return false;
    }
    micros = from_utc(offset_ ? micros - *offset_ * kMicrosPerSecond : to_utc(micros, layout_.text_zone), layout_.zone);
    return in_known_years(micros);
  }

  const DateLayout& layout_;
  std::string_view text_;
  DateFields fields_;
  std::int64_t fraction_ = 0;
  char short_year_ = 0;        // the letter, if its two digits fit both ends of the hundred years
  std::optional<int> offset_;  // seconds ahead of UTC
  std::string_view zone_name_;
};

}  // namespace

bool parse_date_text(const DateLayout& layout, std::string_view text, std::int64_t& micros) {
  return DateReading(layout, text).read(micros);
}

}  // namespace etl::masks
