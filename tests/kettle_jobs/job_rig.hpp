#pragma once

#include "data/support/step_rig.hpp"

namespace etl::test {

// XML from "tag=text" items. A tag may be a path; an item that starts with < stands as it is.
std::string tags(const Lines& items);
// A list of <field>, each made by `tags`.
std::string fields(const std::vector<Lines>& each);
std::string entry(const std::string& name, const std::string& type, const Lines& options = {});
// A shell entry that appends the words to the file "out".
std::string says(const std::string& name, const std::string& words, const Lines& options = {});
// Hops are written "a>b" for always, "a+b" for true and "a-b" for false. With none, each entry follows the one before
// on success. The start is called "start".
std::string job(const Lines& entries, const std::string& hops = "", const Lines& more = {});
std::string parameters(const std::vector<std::pair<std::string, std::string>>& defaults);

// A transformation that runs these steps in a row.
std::string step(const std::string& name, const std::string& type, const Lines& options = {});
std::string transformation(const Lines& steps, const Lines& info = {});
// One that copies these rows of texts to the result.
std::string rows_to_result(const Lines& names, const std::vector<Lines>& rows, const Lines& info = {});

// Runs pan and kitchen in a home, from its root.
class JobRig : public StepRig {
 protected:
  Finished tool(const std::string& name, Lines arguments) const;
  // Writes the job as main.kjb and runs it.
  Finished kitchen(const std::string& xml, Lines arguments = {}) const;
  // The lines of "out", between spaces, if the job exits with 0; else its exit code and log. Empties "out".
  std::string outcome(const std::string& xml, const Lines& arguments = {}) const;
  // "true", "false" or "error", for one entry after these others.
  std::string verdict(const std::string& type, const Lines& options, Lines before = {}) const;
  std::string under(const std::string& name) const;

  std::map<std::string, std::string> environment{{"AUTO_HOME", home.root()}, {"KETTLE_HOME", home.root()}};
};

}  // namespace etl::test
