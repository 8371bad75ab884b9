#include "topology/formats/input/input_text.hpp"

#include <iconv.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include "topology/model/text.hpp"

namespace ibatlas {
namespace {

using namespace std::string_view_literals;

constexpr size_t kInputChunkBytes = size_t{256} << 10;
constexpr std::string_view kGzipMagic = "\x1f\x8b";

tl::unexpected<Error> fail_too_large(std::string_view name, size_t max_bytes) {
  return fail(ErrorKind::too_large,
              fmt::format("{}: larger than the limit of {} MiB", name, max_bytes / kMiB));
}

tl::unexpected<Error> fail_to_read(std::string_view name, int code) {
  return fail(code == ENOENT ? ErrorKind::not_found : ErrorKind::invalid,
              fmt::format("cannot read {}: {}", name, std::generic_category().message(code)));
}

Result<InputText> gunzip(std::string& bytes, std::string_view name, size_t max_bytes) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_streamp)> guard(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());

  InputText plain;
  std::string chunk(kInputChunkBytes, '\0');
  for (;;) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = static_cast<uInt>(chunk.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    const size_t made = chunk.size() - stream.avail_out;
    if (plain.text.size() + made > max_bytes) return fail_too_large(name, max_bytes);
    plain.text.append(chunk, 0, made);
    if (status == Z_OK) continue;
    if (status != Z_STREAM_END && status != Z_BUF_ERROR) {
      return fail(fmt::format("{}: damaged gzip data: {}", name, stream.msg ? stream.msg : "?"));
    }
    plain.cut_off = status == Z_BUF_ERROR;
    // Appending to a .gz file adds a member.
    const auto rest = std::string_view(bytes).substr(bytes.size() - stream.avail_in);
    if (plain.cut_off || !rest.starts_with(kGzipMagic)) return plain;
    inflateReset(&stream);
  }
}

// iconv's name for the encoding, or null if it is not UTF-16.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  if (bytes.size() < 4) return nullptr;
  if (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) return "UTF-16LE";
  if (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0) return "UTF-16BE";
  return nullptr;
}

Result<std::string> convert_to_utf8(std::string& bytes, const char* encoding,
                                    std::string_view name) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return fail_to_read(name, errno);
  const std::unique_ptr<void, int (*)(iconv_t)> guard(converter, iconv_close);
  std::string text(bytes.size() * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  // EINVAL is half a character at the end, which a cut leaves.
  if (iconv(converter, &in, &in_left, &out, &out_left) == SIZE_MAX && errno != EINVAL) {
    return fail(
        fmt::format("{}: neither UTF-8 nor {} at byte {}", name, encoding, bytes.size() - in_left));
  }
  text.resize(text.size() - out_left);
  return text;
}

// What to do about a kind of file that people pass by mistake; empty for any other.
std::string_view advice_on_binary(std::string_view bytes) {
  constexpr std::string_view kUnpack = "compressed with something other than gzip; unpack it first";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kKinds{
      {{"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV, or unpack the file"},
       {"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
       {"SQLite format 3\0"sv, "a database; serve it with `ibatlas serve --offline --db FILE`"},
       {"\x2b\x83\xe7\x8f",
        "a cache file of ibnetdiscover; print it with `ibnetdiscover --load-cache FILE`"},
       {"\xfd\x37zXZ", kUnpack},
       {"BZh91AY", kUnpack},
       {"\x28\xb5\x2f\xfd", kUnpack}}};
  for (const auto& [magic, advice] : kKinds) {
    if (bytes.starts_with(magic)) return advice;
  }
  constexpr size_t kTarMagicOffset = 257;
  if (bytes.size() > kTarMagicOffset && bytes.substr(kTarMagicOffset).starts_with("ustar")) {
    return "a tar archive; unpack it first";
  }
  return {};
}

}  // namespace

std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : printable(path.string());
}

Result<std::string> read_input(const std::filesystem::path& path, size_t max_bytes) {
  const std::string name = input_name(path);
  std::unique_ptr<FILE, int (*)(FILE*)> opened(nullptr, std::fclose);
  if (path != "-") {
    opened.reset(std::fopen(path.c_str(), "rbe"));
    if (!opened) return fail_to_read(name, errno);
  }
  FILE* file = opened ? opened.get() : stdin;
  std::string bytes;
  if (struct stat status{}; fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) {
    const auto size = static_cast<size_t>(status.st_size);
    if (size > max_bytes) return fail_too_large(name, max_bytes);
    bytes.reserve(size);
  }
  std::string chunk(kInputChunkBytes, '\0');
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) {
    if (bytes.size() + count > max_bytes) return fail_too_large(name, max_bytes);
    bytes.append(chunk, 0, count);
  }
  if (std::ferror(file) != 0) return fail_to_read(name, errno);
  return bytes;
}

Result<InputText> decode_input(std::string bytes, std::string_view name, size_t max_bytes) {
  if (bytes.size() > max_bytes) return fail_too_large(name, max_bytes);
  Result<InputText> input =
      bytes.starts_with(kGzipMagic) ? gunzip(bytes, name, max_bytes) : InputText{std::move(bytes)};
  if (!input) return input;
  std::string& text = input->text;
  if (const std::string_view advice = advice_on_binary(text); !advice.empty()) {
    return fail(fmt::format("{}: this is {}", name, advice));
  }
  if (const char* encoding = wide_encoding(text)) {
    auto narrow = convert_to_utf8(text, encoding, name);
    if (!narrow) return fail(narrow.error());
    text = std::move(*narrow);
  }
  constexpr std::string_view kBom = "\xef\xbb\xbf";
  while (text.starts_with(kBom)) text.erase(0, kBom.size());
  // DOS tools end a file with Ctrl-Z, and a crash can leave zeros.
  text.erase(text.find_last_not_of("\x1a\0"sv) + 1);
  return input;
}

Result<std::string> decode_whole_input(std::string bytes, std::string_view name, size_t max_bytes) {
  auto input = decode_input(std::move(bytes), name, max_bytes);
  if (!input) return fail(input.error());
  if (input->cut_off) return fail(fmt::format("{}: the gzip data is cut off", name));
  if (utf8::is_valid(input->text.begin(), input->text.end())) return std::move(input->text);
  return convert_to_utf8(input->text, "WINDOWS-1252", name);
}

tl::unexpected<Error> fail_at(std::string_view name, size_t line, std::string_view cause) {
  return fail_at(name, line, Error{.message = std::string(cause)});
}

tl::unexpected<Error> fail_at(std::string_view name, size_t line, const Error& cause) {
  return fail(cause.kind, fmt::format("{}:{}: {}", name, line, cause.message));
}

std::string excerpt(std::string_view text) {
  constexpr size_t kShown = 48;
  std::string start(text.substr(0, kShown));
  std::ranges::replace(start, '\t', ' ');
  return fmt::format("'{}{}'", printable(start), text.size() > kShown ? "..." : "");
}

size_t line_ending_size(std::string_view text) {
  if (!text.starts_with('\r')) return text.starts_with('\n') ? 1 : 0;
  return text.starts_with("\r\r\n") ? 3 : text.starts_with("\r\n") ? 2 : 1;
}

bool LineReader::next() {
  if (rest_.empty()) return false;
  const char* first = rest_.data();
  const char* last = first + rest_.size();
  const char* end = first;
  while (end != last && *end != '\n' && *end != '\r') ++end;
  line_ = {first, end};
  terminated_ = end != last;
  ++number_;
  rest_.remove_prefix(line_.size());
  rest_.remove_prefix(line_ending_size(rest_));
  return true;
}

bool LineReader::is_last() const {
  return std::ranges::all_of(rest_, [](char c) { return static_cast<unsigned char>(c) <= 0x20; });
}

Result<void> LineReader::check_length(std::string_view name) const {
  if (line_.size() <= kMaxLineBytes) return {};
  return fail(ErrorKind::too_large,
              fmt::format("{}:{}: the line is longer than the limit of {} KiB", name, number_,
                          kMaxLineBytes >> 10));
}

}  // namespace ibatlas
