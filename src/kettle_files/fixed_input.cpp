#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "formats/limits.hpp"
#include "kettle_files/file_input.hpp"

namespace etl::kettle {
namespace {

class FixedReader final : public flow::DocumentReader {
 public:
  FixedReader(const Step& step, std::vector<std::size_t> widths)
      : widths_(std::move(widths)),
        encoding_name_(read_encoding(step)),
        header_(step.xml.flag("header")),
        line_feeds_(step.xml.flag("line_feed")),
        size_(std::reduce(widths_.begin(), widths_.end())) {
    if (size_ == 0 || size_ > data::kLongestRecord)
      fail("the fields' widths must add up to between 1 byte and {} MiB", data::kLongestRecord >> 20);
  }

  void open(const flow::Document& document) override {
    blocks_ = flow::bytes_of(document);
    name_ = document.name();
    encoding_.emplace(encoding_name_);
    held_ = without_bom(blocks_());
    at_ = 0;
    count_ = 0;
  }

  bool read(flow::Records& records) override {
    while (!records.full()) {
      std::string_view record = take();
      if (record.empty()) return false;
      if (++count_ == 1 && header_) continue;
      records.add_row(count_);
      for (std::size_t i = 0; i < widths_.size(); ++i) {
        const std::string_view bytes = record.substr(0, widths_[i]);
        record.remove_prefix(bytes.size());
        if (std::ranges::all_of(bytes, [](signed char byte) { return byte >= ' '; })) {
          records.set(i, bytes);
        } else if (encoding_->decode(bytes, text_)) {
          records.set(i, text_);
        } else {
          records.spoil("", "encoding", fmt::format("field {} is not valid {}", i + 1, encoding_name_));
        }
      }
    }
    return true;
  }
  std::string describe(std::int64_t place) const override { return fmt::format("record {}", place); }

 private:
  // Once an editor has trimmed a line, or a name has grown, every later record would be cut in the wrong places.
  void require_whole_line(std::string_view record) const {
    const bool at_line_end = at_ < held_.size() && (held_[at_] == '\r' || held_[at_] == '\n');
    const std::size_t end = std::min(record.find('\n'), record.find('\r'));
    if (at_line_end || end == std::string_view::npos) return;
    if (std::string_view(held_).find_first_not_of("\r\n\x1A", at_ - record.size() + end) == std::string_view::npos)
      return;
    fail("{}: a line ends inside record {}, which should have {} bytes", name_, count_ + 1, size_);
  }

  std::string_view take() {
    while (held_.size() - at_ < size_ + 2) {
      const std::string_view block = blocks_();
      if (block.empty()) break;
      held_.erase(0, std::exchange(at_, 0)).append(block);
    }
    const std::string_view record = std::string_view(held_).substr(at_, size_);
    at_ += record.size();
    if (line_feeds_) require_whole_line(record);
    for (int i = 0; i < 2 && line_feeds_ && (held_[at_] == '\r' || held_[at_] == '\n'); ++i) ++at_;
    const bool last =
        held_.find_first_not_of("\r\n\x1A", at_) == std::string::npos && (line_feeds_ || record.size() < size_);
    return last ? record.substr(0, record.find_last_not_of("\r\n\x1A") + 1) : record;
  }

  std::vector<std::size_t> widths_;
  std::string encoding_name_;
  bool header_;
  bool line_feeds_;
  std::size_t size_;
  std::string name_;
  flow::Blocks blocks_;
  std::optional<data::Encoding> encoding_;
  std::string held_;
  std::size_t at_ = 0;
  std::int64_t count_ = 0;
  std::string text_;
};

class FixedInput final : public DocumentInput {
 public:
  explicit FixedInput(Step& step) : DocumentInput(step) {
    specs_ = {{.name = read_file_name(step, "filename"), .required = true}};
    adds_to_result_ = step.xml.flag("add_to_result_filenames");
    step.one_copy_suffices = step.xml.flag("parallel");
    std::vector<std::size_t> widths;
    for (const Element& field : step.xml.list("fields/field")) {
      add_converted(field);
      widths.push_back(std::max(field.small_integer("width"), 0));
    }
    set_reader(std::make_unique<FixedReader>(step, std::move(widths)));
  }
};

const StepKinds kFixedInput{{"FixedInput", translate_as<FixedInput>, Input::Optional, ""}};

}  // namespace
}  // namespace etl::kettle
