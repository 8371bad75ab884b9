#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

// The project's openapi.yaml. A program that uses this must link yaml-cpp.
namespace ibatlas::test {

// The names of the query parameters of each operation, such as "GET /api/v1/nodes/{node}".
using Operations = std::map<std::string, std::set<std::string>>;
Operations documented_operations();

// The operation that a request falls under. Empty if there is none.
std::string operation_of(std::string_view method, std::string_view target);

struct Exchange {
  std::string_view method;
  std::string_view target;
  unsigned status = 200;
  std::string_view content_type;
  std::string_view body;
};

// How the response departs from the document. Empty if it does not.
std::string openapi_violations(const Exchange& exchange);
// The same for JSON against one of components/schemas.
std::string schema_violations(const std::string& schema, std::string_view json);
// The values of an enum among components/schemas.
std::set<std::string> documented_values(const std::string& schema);

}  // namespace ibatlas::test
