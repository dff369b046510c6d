#pragma once

#include <vector>

#include "base/object_reader.hpp"
#include "flow/session.hpp"
#include "rows/origin.hpp"

namespace etl::flow {

struct ChosenFile {
  fs::path path;
  std::int64_t records = -1;  // as a control file states, if that is still to be checked
};

// The files that a reader names: paths, which may have * and ?, or true for those of the delivery. The key "files"
// narrows a delivery down by name.
class FileChoice {
 public:
  FileChoice(const ObjectReader& options, std::string_view key);

  // In order of name for each pattern. Throws if one matches nothing; in a check, that is NotYetKnown.
  std::vector<ChosenFile> files(const Context& context) const;
  data::Dataset dataset() const;

 private:
  bool delivery_;
  std::vector<std::string> patterns_;
};

}  // namespace etl::flow
