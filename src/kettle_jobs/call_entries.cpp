// The entries that run a transformation or another job.

#include "base/text.hpp"
#include "kettle/transformation.hpp"
#include "kettle_jobs/entry.hpp"
#include "kettle_jobs/repeats.hpp"
#include "warehouse/cancellation.hpp"

namespace etl::kettle {
namespace {

Element called_root(Entry& entry, std::string_view name_tag, std::string_view extension) {
  return Element::load(entry.job.site.called_file(entry.xml, name_tag, extension, entry.variables));
}

// A job takes the row's field before the value; a transformation the other way round.
ParameterMap listed_parameters(const Entry& entry, const ResultRow* row, bool field_first) {
  ParameterMap values;
  for (const Element& parameter : entry.xml.list("parameters/parameter")) {
    const std::string field = parameter.word("stream_name");
    std::string value = entry.variables.expand(parameter, "value");
    if (!field.empty() && (field_first || trim(value).empty())) value = row != nullptr ? field_text(*row, field) : "";
    if (parameter.has("name")) values[parameter.word("name")] = std::move(value);
  }
  return values;
}

Call call_with(Entry& entry, const Element& root, const ParameterMap& values, const ResultRow* row) {
  Call call{Variables::of(root, entry.job.call.variables, values), arguments_of(entry, row), entry.result};
  if (call.arguments.empty() && !entry.xml.flag("arg_from_previous")) call.arguments = entry.job.call.arguments;
  return call;
}

void take_outcome(Entry& entry, Result& inner, bool replace_rows) {
  Result& result = entry.result;
  result.lines = inner.lines;
  result.files_retrieved = inner.files_retrieved;
  result.steps = std::move(inner.steps);
  for (ResultFile& file : inner.files) result.add_file(std::move(file));
  if (replace_rows) result.rows = std::move(inner.rows);
  if (inner.ok && inner.errors == 0) return;
  result.errors = inner.errors;
  entry.add_error(inner.message.empty() ? "its result is false" : inner.message);
}

// While it lives, the picture of what the entry runs goes into the job's.
class InnerWatch {
 public:
  explicit InnerWatch(Entry& entry)
      : session_(entry.job.session), outer_(std::exchange(session_.watch, entry.job.picture.inner(entry.position))) {}
  InnerWatch(const InnerWatch&) = delete;
  InnerWatch& operator=(const InnerWatch&) = delete;
  ~InnerWatch() { session_.watch = std::move(outer_); }

 private:
  flow::Session& session_;
  JobPicture::Show outer_;
};

void run_transformation_entry(Entry& entry) {
  const Element root = called_root(entry, "transname", ".ktr");
  const bool passes_all = entry.xml.flag("parameters/pass_all_parameters", true);
  for_each_run(entry, [&](const ResultRow* row) {
    if (entry.xml.flag("clear_rows") && row == nullptr) entry.result.rows.clear();
    if (entry.xml.flag("clear_files")) entry.result.files.clear();
    ParameterMap values = listed_parameters(entry, row, false);
    for (auto& [name, value] : values) {
      if (trim(value).empty()) value = entry.variables.get(name);
    }
    for (const auto& declared : declared_parameters(root)) {
      if (passes_all) values.emplace(declared.first, entry.variables.get(declared.first));
    }
    const InnerWatch watch(entry);
    Result inner = run_transformation(entry.job.site, entry.job.session, root, call_with(entry, root, values, row));
    const bool failed = !inner.ok || inner.errors > 0;
    inner.errors = failed ? std::max<std::int64_t>(inner.errors, 1) - 1 : 0;
    inner.ok = !failed;
    take_outcome(entry, inner, inner.rows_set || !inner.rows.empty());
  });
}

void run_job_entry(Entry& entry) {
  const Element root = called_root(entry, "jobname", ".kjb");
  const bool passes_all =
      entry.xml.flag("parameters/pass_all_parameters", true) || entry.xml.flag("params_from_previous");
  for_each_run(entry, [&](const ResultRow* row) {
    ParameterMap values = listed_parameters(entry, row, true);
    std::erase_if(values, [](const auto& each) { return each.second.empty(); });
    ParameterMap passed = values;
    if (passes_all) passed.insert(entry.job.passed.begin(), entry.job.passed.end());
    for (const auto& declared : declared_parameters(root)) {
      if (const auto found = passed.find(declared.first); found != passed.end()) values.insert(*found);
    }
    const Call call = call_with(entry, root, values, row);
    JobRun job(entry.job.site, entry.job.session, root, call, &entry.job);
    job.passed = std::move(passed);
    job.picture.show = entry.job.picture.inner(entry.position);
    Result inner = job.run();
    take_outcome(entry, inner, !inner.rows.empty());
  });
}

void check_call(const Element& xml) {
  if (!xml.has("filename") && !xml.has("transname") && !xml.has("jobname"))
    xml.unsupported("it names no file, or only an id in a repository");
}

std::vector<Limit> call_limits() {
  return {{"cluster", {"N"}, "running on Carte servers"},
          {"slave_server_name", {}, "running on Carte servers"},
          {"run_configuration", {"Pentaho local"}, "another run configuration than the local one"}};
}

const EntryKinds kCallEntries{
    {"TRANS", "Transformation", run_transformation_entry, call_limits(), check_call, "a repository's id alone"},
    {"JOB", "Job", run_job_entry, call_limits(), check_call, "a repository's id alone"}};

}  // namespace
}  // namespace etl::kettle
