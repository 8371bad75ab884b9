#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "topology/model/guid.hpp"
#include "topology/model/time.hpp"

namespace ibatlas {

// Appends JSON straight to a text. A whole fabric is millions of values, and a tree for each node
// would cost several times as much as writing it.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  void open(char bracket) {
    separate();
    out_ += bracket;
    follows_value_ = false;
  }
  void close(char bracket) {
    out_ += bracket;
    follows_value_ = true;
  }
  // `name` must need no escapes.
  JsonWriter& key(std::string_view name) {
    separate();
    out_.append(1, '"').append(name).append("\":");
    follows_value_ = false;
    return *this;
  }

  void null() { literal("null"); }
  void value(bool flag) { literal(flag ? "true" : "false"); }
  void value(int64_t number);
  void value(double number);
  void value(std::string_view text);
  void value(Guid guid) { value(to_string(guid)); }
  void value(Lid lid) { value(int64_t{lid.value}); }
  void value(Time time) { value(to_string(time)); }
  void value(uint8_t number) { value(int64_t{number}); }
  void value(uint16_t number) { value(int64_t{number}); }
  void value(uint32_t number) { value(int64_t{number}); }
  void value(const char*) = delete;  // It would be taken for a bool.

  template <typename T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : null();
  }
  // An enum of the model, by its name.
  template <typename Enum>
  void name(const std::optional<Enum>& maybe) {
    maybe ? value(to_string(*maybe)) : null();
  }

 private:
  void separate() {
    if (follows_value_) out_ += ',';
  }
  void literal(std::string_view text) {
    separate();
    out_ += text;
    follows_value_ = true;
  }

  std::string& out_;
  bool follows_value_ = false;
};

}  // namespace ibatlas
