#pragma once

#include <functional>

#include "flow/session.hpp"

namespace etl::flow {

struct FlowFile {
  fs::path path;
  // What the path held when the job was applied, in UTF-8. If there is none, the file is read.
  std::optional<std::string> text;
};

// A kind of file that `etlctl flow` and the plugin "flow" run, known by its ending. The context has the caller's
// parameters, and the file's folder.
struct FrontEnd {
  std::string_view ending;  // ".ktr"
  // Each step or option that stands in the way. It throws for a file that is not of this kind at all.
  std::function<std::vector<std::string>(const FlowFile& file, Context& context)> check;
  // For a run or a preview. It throws if that fails. The caller then commits or rolls back the session.
  std::function<void(const FlowFile& file, Context& context)> run;
  // Optional: before the job step's transaction.
  std::function<void(const FlowFile& file, Context& context)> prepare;
};

// Made once for each, at namespace scope.
struct FrontEndKind {
  explicit FrontEndKind(FrontEnd front_end);
};
const FrontEnd& front_end_of(const fs::path& path);

}  // namespace etl::flow
