// The entries for HTTP and mail.

#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "flow_files/zip_archive.hpp"
#include "formats/drafts.hpp"
#include "host/step_context.hpp"
#include "kettle_base/clock.hpp"
#include "kettle_jobs/servers.hpp"
#include "transfer/http.hpp"
#include "transfer/local_files.hpp"
#include "transfer/mail.hpp"

namespace etl::kettle {
namespace {

constexpr unsigned kUsualZipLevel = 6;

transfer::HttpRequest request_of(const Entry& entry, const std::string& url) {
  transfer::HttpRequest request{.url = transfer::url_escape(trim(url), ":/?#[]@!$&'()*+,;=%"),
                                .access = plain_access(entry)};
  request.access.user = entry.word("username");
  request.access.password = entry.password("password");
  for (const Element& header : entry.xml.list("headers/header")) {
    if (header.has("header_value"))
      request.headers.emplace_back(entry.variables.expand(header.word("header_name")),
                                   entry.variables.expand(header.word("header_value")));
  }
  const std::string host = transfer::Url::parse(request.url).host;
  const std::string direct = entry.word("non_proxy_hosts");
  const auto is_ours = [&](std::string_view pattern) { return transfer::matches_pattern(std::string(pattern), host); };
  if (!entry.word("proxy_host").empty() && std::ranges::none_of(split(direct, '|'), is_ours))
    request.access.proxy = origin_of("http", entry.word("proxy_host"), entry.integer("proxy_port", 80));
  return request;
}

void fetch_url(const Entry& entry, transfer::HttpClient& client, const std::string& url, const std::string& upload,
               std::string name) {
  transfer::HttpRequest request = request_of(entry, url);
  if (!upload.empty()) {
    request.method = "POST";
    request.body_file = entry.path_of(upload);
    if (std::ranges::none_of(request.headers, [](const auto& each) { return same_name(each.first, "Content-Type"); }))
      request.headers.emplace_back("Content-Type", "application/x-www-form-urlencoded");
  }
  if (entry.xml.flag("date_time_added")) {
    const std::string extension = entry.word("targetfilename_extension", entry.word("targetfilename_extention"));
    name += clock_text("_yyyyMMdd_HHmmss") + (extension.empty() ? "" : "." + extension);
  }
  const fs::path target = entry.path_of(name);
  data::Drafts drafts;
  transfer::receive_file(entry.draft_of(target, "file_appended", drafts), [&](const transfer::Sink& sink) {
    return transfer::require_success(request, client.send(request, sink)), true;
  });
  drafts.publish();
  if (entry.xml.flag("addfilenameresult", true)) entry.add_file(target);
}

void run_http(Entry& entry) {
  const Aside aside(entry.job);
  transfer::HttpClient client;
  if (!entry.xml.flag("run_every_row"))
    return fetch_url(entry, client, entry.text("url"), entry.word("uploadfilename"), entry.word("targetfilename"));
  for (const ResultRow& row : entry.result.rows) {
    const auto field = [&](std::string_view tag, std::string_view usual, std::string_view fixed) {
      const bool present = entry.xml.has(tag) || data::find_field(*row.fields, usual);
      return present ? entry.variables.expand(field_text(row, entry.xml.word(tag, usual))) : entry.word(fixed);
    };
    fetch_url(entry, client, field("url_fieldname", "URL", "url"),
              field("upload_fieldname", "UPLOAD", "uploadfilename"),
              field("dest_fieldname", "DESTINATION", "targetfilename"));
  }
}

void run_web_service_available(Entry& entry) {
  const Aside aside(entry.job);
  transfer::HttpRequest request = request_of(entry, entry.text("url"));
  const Millis patience = std::max(entry.integer("connectTimeOut", 0), entry.integer("readTimeOut", 0));
  if (patience > 0) request.access.patience = patience;
  try {
    transfer::require_success(request, transfer::HttpClient().send(request, [](std::string_view) {}));
  } catch (const Error& error) {
    entry.deny(error.what());
  }
}

std::vector<std::string> addresses_in(const Entry& entry, std::string_view tag) {
  std::string text = entry.text(tag);
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == ';'; }, ' ');
  std::vector<std::string> addresses;
  for (std::string_view word : split_words(text)) {
    if (word.ends_with('>')) word = word.substr(0, word.size() - 1).substr(word.find('<') + 1);
    addresses.emplace_back(word);
  }
  return addresses;
}

std::string report_of(const Entry& entry) {
  const Result& result = entry.result;
  std::string text = fmt::format(
      "Job: {}\nEntry: {}\n\nPrevious result: {}\nErrors: {}\nLines read: {}\nLines written: {}\nLines input: {}\n"
      "Lines output: {}\nLines updated: {}\nLines rejected: {}\nScript exit status: {}\n",
      entry.job.name, entry.xml.word("name"), entry.came_true, result.errors, result.lines.read, result.lines.written,
      result.lines.input, result.lines.output, result.lines.updated, result.lines.rejected, result.exit_status);
  if (entry.xml.has("contact_person") || entry.xml.has("contact_phone"))
    text += fmt::format("\nContact: {} {}\n", entry.text("contact_person"), entry.text("contact_phone"));
  return text + "\nPath to this entry:\n" + join(entry.job.path, "\n") + "\n";
}

std::string as_html(std::string_view text) {
  std::string html;
  for (const char c : text) html += c == '\n' ? "<br>\n" : c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return html;
}

void attach_result_files(const Entry& entry, transfer::Mail& mail) {
  const std::vector<Element> types = entry.xml.list("filetypes/filetype");
  std::vector<fs::path> files;
  for (const ResultFile& file : entry.result.files) {
    const auto is_its_type = [&](const Element& type) { return same_name(type.word(), file.type); };
    if (std::ranges::any_of(types, is_its_type) && fs::exists(file.path)) files.push_back(file.path);
  }
  if (!entry.xml.flag("zip_files") || files.empty()) {
    for (const fs::path& file : files) mail.attach(file);
    return;
  }
  data::Drafts scratch;
  const fs::path archive =
      scratch.add(entry.job.session.step.scratch_folder() / fmt::format("mail-{}.zip", ::gettid()));
  std::vector<flow::ZipEntry> members;
  members.reserve(files.size());
  for (const fs::path& file : files) members.push_back({.name = file.filename(), .file = file});
  flow::write_zip(archive, members, kUsualZipLevel);
  mail.attach(archive);
  mail.attachments.back().name = entry.word("zip_name", "files.zip");
}

transfer::Mail mail_of(const Entry& entry) {
  const Element& xml = entry.xml;
  transfer::Mail mail{.from = entry.word("replyto"),
                      .from_name = entry.word("replytoname"),
                      .to = addresses_in(entry, "destination"),
                      .cc = addresses_in(entry, "destinationCc"),
                      .bcc = addresses_in(entry, "destinationBCc"),
                      .reply_to = addresses_in(entry, "replyToAddresses"),
                      .subject = entry.text("subject"),
                      .html = xml.flag("use_HTML")};
  std::string facts = xml.flag("include_date") ? "\nMessage date: " + clock_text("yyyy/MM/dd HH:mm:ss.SSS") + "\n" : "";
  if (!xml.flag("only_comment")) facts += "\n" + report_of(entry);
  mail.text = entry.text("comment") + "\n" + (mail.html ? as_html(facts) : facts);
  std::erase(mail.text, '\r');
  if (xml.flag("use_Priority")) {
    const std::string priority = to_lower(xml.word("priority"));
    mail.headers = {{"X-Priority", priority == "low"      ? "3"
                                   : priority == "normal" ? "2"
                                                          : "1"},
                    {"Importance", xml.word("importance")},
                    {"Sensitivity", xml.word("sensitivity")}};
  }
  if (xml.flag("include_files")) attach_result_files(entry, mail);
  return mail;
}

void run_mail(Entry& entry) {
  const transfer::Mail mail = mail_of(entry);
  transfer::Access access = plain_access(entry);
  access.require_tls = entry.xml.flag("use_secure_auth");
  if (entry.xml.flag("use_auth")) {
    access.user = entry.word("auth_user");
    access.password = entry.password("auth_password");
  }
  const bool implicit = access.require_tls && !same_name(entry.xml.word("secureconnectiontype"), "TLS");
  const Aside aside(entry.job);
  transfer::send_mail(
      origin_of(implicit ? "smtps" : "smtp", entry.word("server"), entry.integer("port", implicit ? 465 : 25)), access,
      mail);
}

const EntryKinds kMessageEntries{
    {"HTTP", "HTTP", run_http},
    {"WEBSERVICE_AVAILABLE", "Check webservice availability", run_web_service_available},
    {"MAIL", "Mail", run_mail, {{"embeddedimages/embeddedimage/image_name", {}, "embedded images"}}}};

}  // namespace
}  // namespace etl::kettle
