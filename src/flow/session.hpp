#pragma once

#include <functional>
#include <optional>

#include "base/json_fwd.hpp"
#include "expression/function.hpp"
#include "flow/databases.hpp"
#include "formats/drafts.hpp"
#include "rows/origin.hpp"

namespace etl::data {
struct StepContext;
}

namespace etl::flow {

enum class Purpose : std::uint8_t {
  Run,
  Preview,  // operators read, but must change nothing
  Check     // no row moves, and no database or network is touched
};

struct Preview {
  std::string step;  // empty is the last
  std::int64_t rows = 20;
  // Hears the step's fields, perhaps with no rows, and then its rows.
  std::function<void(const Schema&, const Chunk&)> show;
};

// What all the flows of one job step or command share.
struct Session {
  Session(data::StepContext& step, Purpose purpose) : step(step), purpose(purpose), databases(*this) {}

  data::StepContext& step;  // settings, the delivery's files, log and warn
  const Purpose purpose;
  std::size_t memory = std::size_t{256} << 20;  // of the whole process
  std::size_t chunk_rows = 2048;
  Preview preview;
  // Hears the outermost running flow's picture a few times a second, and at its end.
  std::function<void(const Json& picture)> watch;

  Databases databases;
  data::Drafts files;
  data::DataTrail trail;
  int depth = 0;  // of flows within flows

  // To be called before anything that a rollback cannot undo, such as running a program. From then on a job step that
  // is cut off counts as interrupted. It commits what the step has written so far, so call it from `open`.
  void act_irrevocably();
  // Makes all writes and files final. Whoever made the session calls one of these two; a job of several flows may do
  // so after each, once it has called act_irrevocably.
  void commit();
  void roll_back();
  // Adds a line of JSON to the job step's rejects file.
  void keep_reject(const std::string& line);

 private:
  Fd rejects_;
};

// The surroundings of one flow.
struct Context {
  Session& session;
  Scope scope;
  fs::path folder;         // where its relative paths start
  fs::path stored_folder;  // the same among the files that are stored with the job

  bool previewing() const { return session.purpose == Purpose::Preview; }
  bool checking() const { return session.purpose == Purpose::Check; }
  // With its ${...} replaced, unless the flow has a dialect, whose front end does that. In a check, a parameter without
  // a value throws NotYetKnown.
  std::string expand(std::string_view text) const;
  fs::path path(std::string_view text) const { return folder / expand(text); }
  fs::path scratch_folder() const;
};

}  // namespace etl::flow
