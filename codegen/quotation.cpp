#include <quoth/codegen/detail/codegen.hpp>
#include <quoth/quotation.hpp>

namespace quoth::detail {

any_quotation::any_quotation(std::shared_ptr<ir::tree> traced)
    : kernel_(std::make_shared<codegen::analysed_kernel>(codegen::digest(std::move(*traced)))) {}

std::string any_quotation::source() const { return codegen::generate(*kernel_).source; }

const std::string& any_quotation::name() const { return kernel_->tree.kernel.name; }

}  // namespace quoth::detail
