#include <quoth/ir/detail/builtin.hpp>

namespace quoth::detail::ir {

const char* name_of(builtin function) {
    switch (function) {
#define QUOTH_BUILTIN(name, domain, signature) \
    case builtin::name: return #name;
#include <quoth/ir/detail/builtins.def>
#undef QUOTH_BUILTIN
    }
    return nullptr;
}

}  // namespace quoth::detail::ir
