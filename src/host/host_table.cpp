// The functions of etl_host, as include/etlauto/plugin.h describes them.

#include "formats/encoding.hpp"
#include "host/builtin.hpp"
#include "host/plugin_host.hpp"
#include "rows/converter.hpp"
#include "rows/row_spool.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/sql_text.hpp"
#include "warehouse/table.hpp"

namespace etl::data {
namespace {

PluginHost& host_of(const etl_host* table) { return *static_cast<PluginHost*>(table->context); }

const char* get_option(const etl_host* table, const char* key) {
  const Json& options = context_of(table).request.step.options;
  const auto found = options.find(key);
  if (found == options.end()) return nullptr;
  return host_of(table).keep(found->is_string() ? found->get<std::string>() : dump_json(*found));
}

const char* get_attachment(const etl_host* table) {
  const std::string* text = context_of(table).attachment();
  return text != nullptr ? text->c_str() : nullptr;
}

const char* get_parameter(const etl_host* table, const char* expression) {
  const Parameters& parameters = context_of(table).parameters;
  const char* value = nullptr;
  if (parameters.defines(expression)) {
    etlauto::guarded(table, [&] { value = host_of(table).keep(parameters.evaluate(expression)); });
  }
  return value;
}

const char* get_file(const etl_host* table, size_t index) {
  const std::vector<InputFile>& files = context_of(table).request.files;
  return index < files.size() ? files[index].path.c_str() : nullptr;
}

void set_failure(const etl_host* table, const char* reason) {
  std::optional<std::string>& failure = host_of(table).failure;
  if (!failure) failure = reason;
}

const char* get_failure(const etl_host* table) {
  const std::optional<std::string>& failure = host_of(table).failure;
  return failure ? failure->c_str() : nullptr;
}

// After an error the database may have ended the transaction, and what followed would then commit on its own.
template <typename Work>
int use_warehouse(const etl_host* table, Work work) {
  if (!host_of(table).failure) etlauto::guarded(table, [&] { work(context_of(table).warehouse()); });
  return host_of(table).failure ? ETL_FAILED : ETL_OK;
}

std::string render(const etl_host* table, const char* sql, const etl_argument* arguments, size_t count) {
  std::vector<SqlArgument> values(count);
  for (size_t i = 0; i < count; ++i) {
    if (arguments[i].text.data != nullptr) values[i].text.emplace(arguments[i].text.data, arguments[i].text.size);
    values[i].number = arguments[i].is_number != 0;
  }
  const StepContext& context = context_of(table);
  return render_single(sql, context.warehouse(), context.parameters, values);
}

int execute(const etl_host* table, const char* sql, const etl_argument* arguments, size_t count, int64_t* rows) {
  return use_warehouse(table, [&](Connection& connection) {
    const std::int64_t changed = connection.execute(render(table, sql, arguments, count));
    connection.forget_settings();
    context_of(table).witness.ran_generated(sql);
    if (rows != nullptr) *rows = changed;
  });
}

int query(const etl_host* table, const char* sql, const etl_argument* arguments, size_t count, etl_row_handler handler,
          void* user) {
  return use_warehouse(table, [&](Connection& connection) {
    // The rows are set aside first, which frees the connection for the handler.
    RowSpool spool(context_of(table).scratch_folder());
    TextRows rows;
    for (const auto cursor = connection.stream(render(table, sql, arguments, count)); cursor->next(rows);)
      spool.add(rows);
    connection.forget_settings();
    context_of(table).witness.ran_generated(sql);
    spool.rewind();
    std::vector<etl_text> fields;
    while (spool.next(rows)) {
      throw_if_cancelled();
      fields.clear();
      for (const std::string_view field : rows.fields) fields.push_back({field.data(), field.size()});
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if (handler(user, &fields[row * rows.width], rows.width) != ETL_OK) fail("the plugin's row handler failed");
      }
    }
  });
}

int insert(const etl_host* table, const char* name, const char* const* columns, size_t width, const etl_text* fields,
           size_t count) {
  constexpr std::size_t kBatchRows = 4096;
  return use_warehouse(table, [&](Connection& connection) {
    const Table target = describe_table(connection, name);
    if (width == 0) fail("no column of {} is named to insert into", target.name);
    Schema schema;
    for (size_t i = 0; i < width; ++i) schema.push_back(target.column(columns[i]));
    Converter converter(rules_by_position(schema), {});
    const auto writer = connection.writer({target.sql, schema});
    TextRows rows{.width = width};
    Batch batch;
    for (size_t first = 0; first < count; first += kBatchRows) {
      rows.fields.clear();
      for (size_t i = first * width; i < std::min(count, first + kBatchRows) * width; ++i) {
        const std::string_view field =
            rows.fields.emplace_back(fields[i].data, fields[i].data != nullptr ? fields[i].size : 0);
        if (!is_valid_utf8(field)) fail("row {} for {}: {} is not UTF-8", i / width + 1, target.name, shown(field));
      }
      if (const auto faults = converter.convert(rows, "", batch); !faults.empty()) {
        fail("row {} for {}, column {}: {}", first + faults[0].row + 1, target.name, faults[0].column,
             faults[0].reason);
      }
      writer->write(batch, 0, batch.rows);
    }
    writer->flush();
    context_of(table).witness.inserted(name, field_names(schema));
  });
}

}  // namespace

StepContext& context_of(const etl_host* host) { return host_of(host).context(); }

etl_host make_host_table(PluginHost& host) {
  return {
      .size = sizeof(etl_host),
      .abi_version = ETL_ABI_VERSION,
      .context = &host,
      .options = [](const etl_host* at) { return host_of(at).keep(dump_json(context_of(at).request.step.options)); },
      .option = get_option,
      .attachment = get_attachment,
      .parameter = get_parameter,
      .file = get_file,
      .log = [](const etl_host* at, const char* line) { context_of(at).reporter.log(line); },
      .warn = [](const etl_host* at, const char* message) { context_of(at).warn(message); },
      .progress = [](const etl_host* at, int64_t rows, double part) { context_of(at).reporter.progress(rows, part); },
      .count = [](const etl_host* at, const char* name,
                  int64_t amount) { context_of(at).result.counts[name] += amount; },
      .cancelled = [](const etl_host* /*at*/) { return is_cancelled() ? 1 : 0; },
      .fail = set_failure,
      .error = get_failure,
      .execute = execute,
      .query = query,
      .insert = insert,
  };
}

}  // namespace etl::data
