// C++ names for what OpenCL C, a file or the user has named.
#pragma once

#include <set>
#include <string>

namespace quoth::detail::cli {

/// `wanted`, or something close to it that the header may declare inside its namespace.
std::string identifier(std::string wanted);

/// The same, for a namespace at global scope, where the C library has taken many names.
std::string global_identifier(const std::string& wanted);

/// The names in one scope.
class scope {
public:
    /// An identifier like `wanted` that is new here.
    std::string claim(const std::string& wanted);

private:
    std::set<std::string> taken_;
};

/// Lines that declare `keyword name`, or `keyword spare` wherever `name` is a macro, as `EOF` is.
std::string unless_macro(std::string_view keyword, const std::string& name, const std::string& spare);

}  // namespace quoth::detail::cli
