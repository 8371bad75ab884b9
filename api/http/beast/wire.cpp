#include "api/http/beast/wire.hpp"

#include <limits>
#include <sstream>
#include <type_traits>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/format.h>

#include "topology/model/text.hpp"

namespace ibatlas::http {
namespace {

namespace beast = boost::beast;
using beast::error_code;
using beast::string_view;

template <bool kIsRequest>
std::string written(beast::http::header<kIsRequest>& head, const Headers& headers) {
  for (const auto& [name, value] : headers) head.insert(name, value);
  std::ostringstream text;
  text << head;
  return text.str();
}

size_t count_headers(const Headers& headers, std::string_view name) {
  size_t count = 0;
  for (const auto& header : headers) count += equal_ignoring_case(header.first, name) ? 1 : 0;
  return count;
}

}  // namespace

std::string_view reason_phrase(unsigned status) {
  return beast::http::obsolete_reason(beast::http::int_to_status(status));
}

std::string request_head(const Request& request) {
  beast::http::request_header<> head;
  head.method_string(request.method);
  head.target(request.target);
  return written(head, request.headers);
}

std::string response_head(const Response& response) {
  beast::http::response_header<> head;
  head.result(response.status);
  return written(head, response.headers);
}

template <typename Message>
class Parser<Message>::State : public beast::http::basic_parser<std::is_same_v<Message, Request>> {
 public:
  static constexpr bool kIsRequest = std::is_same_v<Message, Request>;

  Message message;
  size_t max_head_bytes = 0;
  size_t head_bytes = 0;
  int version = 0;

  // What Beast lets through, but a proxy in front of us might read in another way.
  Result<void> check_head() const {
    if (!kIsRequest) return {};
    const size_t hosts = count_headers(message.headers, "Host");
    if (hosts > 1 || (hosts == 0 && version != 10)) {
      return fail(ErrorKind::invalid, "send exactly one Host header", "Host");
    }
    const auto coding = find_header(message.headers, "Transfer-Encoding");
    if (coding && !(this->chunked() && equal_ignoring_case(*coding, "chunked"))) {
      return fail(ErrorKind::invalid, "the only transfer coding understood is chunked",
                  "Transfer-Encoding");
    }
    return {};
  }

 private:
  void on_request_impl(beast::http::verb /*verb*/, [[maybe_unused]] string_view method,
                       [[maybe_unused]] string_view target, int its_version,
                       error_code& /*error*/) override {
    version = its_version;
    if constexpr (kIsRequest) {
      message.method = method;
      message.target = target;
    }
  }
  void on_response_impl([[maybe_unused]] int status, string_view /*reason*/, int its_version,
                        error_code& /*error*/) override {
    version = its_version;
    if constexpr (!kIsRequest) message.status = static_cast<unsigned>(status);
  }
  void on_field_impl(beast::http::field /*field*/, string_view name, string_view value,
                     error_code& /*error*/) override {
    // Trailers come too late for the checks that headers get.
    if (!this->is_header_done()) message.headers.emplace_back(name, value);
  }
  size_t on_body_impl(string_view body, error_code& /*error*/) override {
    message.body.append(body.data(), body.size());
    return body.size();
  }
  size_t on_chunk_body_impl(uint64_t /*remaining*/, string_view body, error_code& error) override {
    return on_body_impl(body, error);
  }
  void on_header_impl(error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/,
                         error_code& /*error*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, string_view /*extensions*/,
                            error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}
};

template <typename Message>
Parser<Message>::Parser(size_t max_head_bytes) : state_(std::make_unique<State>()) {
  state_->max_head_bytes = max_head_bytes;
  state_->header_limit(static_cast<uint32_t>(max_head_bytes));
  // The limit depends on the route, so the caller applies it.
  state_->body_limit(std::numeric_limits<uint64_t>::max());
}

template <typename Message>
Parser<Message>::~Parser() = default;

template <typename Message>
Result<void> Parser<Message>::parse(std::string& input) {
  const bool had_head = has_head();
  size_t used = 0;
  error_code error;
  while (!error && used < input.size() && !is_done() && has_head() == had_head) {
    used += state_->put(boost::asio::const_buffer(input.data() + used, input.size() - used), error);
  }
  input.erase(0, used);

  // Beast counts the first line apart from the headers, and chunk headers not at all.
  const bool waiting = error == beast::http::error::need_more;
  if (!had_head) state_->head_bytes += used;
  const size_t held = (had_head ? 0 : state_->head_bytes) + (waiting ? input.size() : 0);
  if (error == beast::http::error::header_limit || held > state_->max_head_bytes) {
    return fail(ErrorKind::too_large,
                fmt::format("the first line and the headers may take {} bytes; send less",
                            state_->max_head_bytes));
  }
  if (error && !waiting) return fail("this is not valid HTTP/1.1: " + error.message());
  return has_head() && !had_head ? state_->check_head() : Result<void>{};
}

template <typename Message>
bool Parser<Message>::end_of_input() {
  if (!has_head()) return false;
  error_code error;
  state_->put_eof(error);
  return !error;
}

template <typename Message>
void Parser<Message>::expect_no_body() {
  state_->skip(true);
}

template <typename Message>
bool Parser<Message>::has_head() const {
  return state_->is_header_done();
}

template <typename Message>
bool Parser<Message>::is_done() const {
  return state_->is_done();
}

template <typename Message>
Message& Parser<Message>::message() {
  return state_->message;
}

template <typename Message>
std::optional<uint64_t> Parser<Message>::content_length() const {
  const auto length = state_->content_length();
  return length ? std::optional(*length) : std::nullopt;
}

template <typename Message>
bool Parser<Message>::keep_alive() const {
  return state_->keep_alive();
}

template <typename Message>
bool Parser<Message>::is_http_1_0() const {
  return state_->version == 10;
}

template class Parser<Request>;
template class Parser<Response>;

}  // namespace ibatlas::http
