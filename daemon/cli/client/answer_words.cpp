#include "daemon/cli/client/answer_words.hpp"

#include "topology/formats/json_values.hpp"
#include "topology/model/text.hpp"

namespace ibatlas::cli {

std::string how_many(const Json& count, std::string_view singular, std::string_view plural) {
  return counted(count.get<size_t>(), singular, plural);
}

}  // namespace ibatlas::cli
