#pragma once

#include <deque>
#include <string>
#include <vector>

#include "kettle/step.hpp"

namespace etl::kettle {

// Takes headers, footers and filtered lines out of one file, and joins wrapped ones. Each leaves a kDroppedLine.
class LineSieve {
 public:
  // For a header alone.
  explicit LineSieve(int header_lines) : header_(header_lines) {}
  // By the options of "Text file input".
  explicit LineSieve(const Step& step);

  bool has_work() const {
    return place_ < header_ || !filters_.empty() || footer_ + wraps_ + page_rows_ + preamble_ > 0;
  }
  // Changes whole lines in place. Those that may yet be the footer, or go on, are held back.
  void sift(std::string& text);
  // The same at the end of the file.
  std::string rest();
  // A filter has said that the rest of the file is not wanted.
  bool stopped() const { return stopped_; }

 private:
  struct Filter {
    std::string text;
    int position;
    bool stops;
    bool wanted;
  };

  bool passes(std::string_view line);
  bool is_margin();
  void take(std::string_view line);
  void release();
  void drop();

  std::vector<Filter> filters_;
  int preamble_ = 0;
  int header_ = 0;
  int footer_ = 0;
  int wraps_ = 0;
  int page_rows_ = 0;  // 0 if it has no pages
  bool keeps_empty_ = false;

  std::int64_t place_ = 0;  // among the lines that count, in the page or file
  bool stopped_ = false;
  std::deque<std::string> waiting_;
  std::string out_;
};

}  // namespace etl::kettle
