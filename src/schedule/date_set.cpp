#include "schedule/date_set.hpp"

#include <bit>

namespace etl {

void DateSet::insert(Date date) {
  const int byte = date.days / 8;
  if (empty()) first_byte_ = byte;
  if (byte < first_byte_) {
    bits_.insert(0, first_byte_ - byte, '\0');
    first_byte_ = byte;
  }
  const std::size_t index = byte - first_byte_;
  if (index >= bits_.size()) bits_.resize(index + 1);
  bits_[index] = static_cast<char>(bits_[index] | 1 << date.days % 8);
}

void DateSet::erase(Date date) {
  if (!contains(date)) return;
  char& byte = bits_[date.days / 8 - first_byte_];
  byte = static_cast<char>(byte & ~(1 << date.days % 8));
  bits_.resize(bits_.find_last_not_of('\0') + 1);
}

std::optional<Date> DateSet::first() const {
  if (empty()) return std::nullopt;
  const auto index = static_cast<int>(bits_.find_first_not_of('\0'));
  return Date{(first_byte_ + index) * 8 + std::countr_zero(static_cast<unsigned char>(bits_[index]))};
}

std::optional<Date> DateSet::last() const {
  if (empty()) return std::nullopt;
  const int byte = first_byte_ + static_cast<int>(bits_.size()) - 1;
  return Date{byte * 8 + 7 - std::countl_zero(static_cast<unsigned char>(bits_.back()))};
}

std::vector<Date> DateSet::dates() const {
  std::vector<Date> all;
  const Date end{(first_byte_ + static_cast<int>(bits_.size())) * 8};
  for (Date date{first_byte_ * 8}; date < end; ++date) {
    if (contains(date)) all.push_back(date);
  }
  return all;
}

std::string DateSet::bytes() const {
  if (empty()) return {};
  return std::string{static_cast<char>(first_byte_ >> 8), static_cast<char>(first_byte_)} + bits_;
}

DateSet DateSet::from_bytes(std::string_view bytes) {
  DateSet set;
  if (bytes.size() <= 2) return set;
  set.first_byte_ = static_cast<unsigned char>(bytes[0]) << 8 | static_cast<unsigned char>(bytes[1]);
  set.bits_ = bytes.substr(2);
  return set;
}

}  // namespace etl
