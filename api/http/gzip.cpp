#include "api/http/gzip.hpp"

#include <memory>
#include <new>
#include <utility>

#define ZLIB_CONST
#include <zlib.h>

#include "topology/model/text.hpp"

namespace ibatlas::http {
namespace {

constexpr size_t kSmallestCompressedBody = 1024;
constexpr size_t kDeflateStepBytes = 32768;

class Deflater {
 public:
  Deflater() {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    constexpr int kDefaultMemoryLevel = 8;
    // A fabric's text is so repetitive that the fastest level already takes out nine tenths.
    if (deflateInit2(&state_, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, kDefaultMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~Deflater() { deflateEnd(&state_); }
  Deflater(const Deflater&) = delete;
  Deflater& operator=(const Deflater&) = delete;

  void add(std::string_view text, bool last, std::string& out) {
    state_.next_in = reinterpret_cast<const Bytef*>(text.data());
    state_.avail_in = static_cast<uInt>(text.size());
    do {
      const size_t used = out.size();
      out.resize(used + kDeflateStepBytes);
      state_.next_out = reinterpret_cast<Bytef*>(out.data() + used);
      state_.avail_out = kDeflateStepBytes;
      deflate(&state_, last ? Z_FINISH : Z_NO_FLUSH);
      out.resize(out.size() - state_.avail_out);
    } while (state_.avail_out == 0);
  }

 private:
  z_stream state_{};
};

TextStream compressed(TextStream source) {
  return [source = std::move(source), deflater = std::make_shared<Deflater>()](std::string& out) {
    std::string text;
    bool more = true;
    while (more && text.size() < kDeflateStepBytes) more = source(text);
    deflater->add(text, !more, out);
    return more;
  };
}

}  // namespace

bool accepts_gzip(std::string_view accept_encoding) {
  const std::string codings = to_lower(accept_encoding);
  const size_t start = codings.find("gzip");
  if (start == std::string::npos) return false;
  const std::string entry = codings.substr(start, codings.find(',', start) - start);
  const size_t weight = entry.find("q=");
  return weight == std::string::npos ||
         entry.find_first_of("123456789", weight) != std::string::npos;
}

void compress(Response& response) {
  if (response.stream) {
    response.stream = compressed(std::move(response.stream));
  } else if (response.body.size() >= kSmallestCompressedBody) {
    Deflater().add(std::exchange(response.body, {}), /*last=*/true, response.body);
  } else {
    return;
  }
  response.headers.emplace_back("Content-Encoding", "gzip");
}

}  // namespace ibatlas::http
