#include "kettle_files/line_sieve.hpp"

#include <algorithm>

#include "base/codings.hpp"
#include "expression/unicode.hpp"
#include "kettle_files/text_dialect.hpp"
#include "rows/values.hpp"

namespace etl::kettle {
namespace {

// Kettle saves a filter's text in base64, to keep its spaces.
std::string filter_text(const Element& filter) {
  constexpr std::string_view kPrefix = "Base64: ";
  const std::string text = filter.text("filter_string");
  return text.starts_with(kPrefix) ? from_base64(text.substr(kPrefix.size())) : text;
}

}  // namespace

LineSieve::LineSieve(const Step& step) : keeps_empty_(!step.xml.flag("noempty", true)) {
  const Element& xml = step.xml;
  const auto count = [&](std::string_view flag, std::string_view path) {
    return xml.flag(flag) ? std::clamp(xml.small_integer(path, 1), 0, 1'000'000) : 0;
  };
  header_ = count("header", "nr_headerlines");
  footer_ = count("footer", "nr_footerlines");
  wraps_ = count("line_wrapped", "nr_wraps");
  page_rows_ = count("layout_paged", "nr_lines_per_page");
  preamble_ = count("layout_paged", "nr_lines_doc_header");
  for (const Element& filter : xml.flag("filter") ? std::vector{xml} : xml.list("filters/filter")) {
    Filter read{step.expand(filter_text(filter)), filter.small_integer("filter_position", -1),
                filter.flag("filter_is_last_line"), filter.flag("filter_is_positive")};
    if (!read.text.empty()) filters_.push_back(std::move(read));
  }
}

bool LineSieve::passes(std::string_view line) {
  bool wanted = std::ranges::none_of(filters_, &Filter::wanted);
  for (const Filter& filter : filters_) {
    const bool matches =
        filter.position < 0
            ? line.find(filter.text) != std::string_view::npos
            : same_name(flow::characters(line, filter.position, data::count_characters(filter.text)), filter.text);
    if (!matches) continue;
    if (!filter.wanted) {
      stopped_ = filter.stops;
      return false;
    }
    wanted = true;
  }
  return wanted;
}

// Whether the next line that counts is in a header, or in the footer of a page.
bool LineSieve::is_margin() {
  const std::int64_t body = std::int64_t{page_rows_} * (wraps_ + 1);
  const std::int64_t place = page_rows_ > 0 ? place_++ % (header_ + body + footer_) : place_++;
  return place < header_ || (page_rows_ > 0 && place >= header_ + body);
}

void LineSieve::drop() { out_.append({kDroppedLine, '\n'}); }

void LineSieve::take(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (preamble_ > 0) {
    --preamble_;
    return drop();
  }
  if ((line.empty() && !keeps_empty_) || (place_ >= header_ && !passes(line)) || is_margin()) return drop();
  waiting_.emplace_back(line);
  if (std::ssize(waiting_) > wraps_ + (page_rows_ > 0 ? 0 : footer_)) release();
}

void LineSieve::release() {
  const auto count = std::min<std::size_t>(wraps_ + 1, waiting_.size());
  for (std::size_t i = 0; i < count; ++i, waiting_.pop_front()) out_ += waiting_.front();
  out_ += '\n';
  for (std::size_t i = 1; i < count; ++i) drop();
}

void LineSieve::sift(std::string& text) {
  std::size_t at = 0;
  while (at < text.size() && !stopped_ && has_work()) {
    const std::size_t end = text.find('\n', at);
    take(std::string_view(text).substr(at, end - at));
    at = end + 1;
  }
  if (!stopped_) out_.append(text, at);
  text = std::exchange(out_, {});
}

std::string LineSieve::rest() {
  for (int i = 0; page_rows_ == 0 && i < footer_ && !waiting_.empty(); ++i) waiting_.pop_back();
  if (!waiting_.empty()) release();
  return std::exchange(out_, {});
}

}  // namespace etl::kettle
