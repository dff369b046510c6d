// The step "mail": one message, through the server that alerts use.

#include "transfer/mail.hpp"

#include "base/text.hpp"
#include "home/alert_settings.hpp"
#include "host/builtin.hpp"
#include "transfer/server_options.hpp"
#include "warehouse/cancellation.hpp"
#include "warehouse/data_source.hpp"

namespace etl::transfer {
namespace {

class MailStep {
 public:
  static constexpr std::uint32_t kFlags = 0;
  static std::vector<std::string_view> keys() { return {"to", "cc", "bcc", "subject", "text", "file", "attach"}; }

  MailStep(data::StepContext& context, const ObjectReader& options)
      : context_(context),
        written_{.to = addresses(options, "to"),
                 .cc = addresses(options, "cc"),
                 .bcc = addresses(options, "bcc"),
                 .subject = options.required_text("subject"),
                 .text = context.attachment() != nullptr ? *context.attachment() : join(options.texts("text"), "\n")},
        attach_(options.texts("attach")) {
    if (written_.to.empty()) options.reject("to", "is required");
    if (options.has("text") && options.has("file")) options.reject("text", R"(cannot go with "file"; give one)");
    if (!context.settings.alerts || alerts().smtp.url.empty())
      fail(R"(the step "mail" needs "smtp" under "alerts" in etc/etl.json)");
  }

  // What fails here has sent nothing, so the step may be tried again.
  void prepare() {
    compose();
    greet_mail_server(alerts().smtp.url, access());
  }

  void run() {
    context_.witness.ran("SELECT 1");  // for lineage: it writes no table
    const Mail mail = compose();
    send_mail(alerts().smtp.url, access(), mail);
    context_.result.counts["recipients"] = std::ssize(mail.to) + std::ssize(mail.cc) + std::ssize(mail.bcc);
  }

 private:
  static std::vector<std::string> addresses(const ObjectReader& options, std::string_view key) {
    std::vector<std::string> list = options.texts(key);
    for (const std::string& address : list) {
      if (!find_placeholder(address)) check_address(address);
    }
    return list;
  }

  const AlertSettings& alerts() const { return *context_.settings.alerts; }

  Access access() const {
    const MailServer& smtp = alerts().smtp;
    return {.user = smtp.user,
            .password = smtp.user.empty() ? "" : data::read_secret(smtp.password_file, false),
            .require_tls = smtp.require_tls,
            .ca_file = alerts().ca_file,
            .patience = alerts().timeout,
            .cancelled = data::is_cancelled};
  }

  Mail compose() const {
    Mail mail = written_;
    mail.from = alerts().smtp.from;
    for (auto* list : {&mail.to, &mail.cc, &mail.bcc}) {
      for (std::string& address : *list) check_address(address = context_.parameters.expand(address));
    }
    mail.subject = context_.parameters.expand(mail.subject);
    mail.text = context_.parameters.expand(mail.text);
    std::erase(mail.text, '\r');
    for (const fs::path& file : listed_files(context_, attach_)) mail.attach(file);
    return mail;
  }

  data::StepContext& context_;
  Mail written_;
  std::vector<std::string> attach_;
};

}  // namespace
}  // namespace etl::transfer

const etl_plugin* etl_plugin_entry() { return etl::data::describe_builtin<etl::transfer::MailStep>(); }
