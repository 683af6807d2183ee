#include "runtime/device/epilogues.hpp"

#include <dlfcn.h>

#include <array>

namespace quoth::detail {

void turn_off_vector_epilogues(cl_platform_id platform) {
    // Every driver that a loader finds has this function, whose address therefore tells its library.
    const void* inside = clGetExtensionFunctionAddressForPlatform(platform, "clIcdGetPlatformIDsKHR");
    Dl_info found{};
    if (inside == nullptr || dladdr(inside, &found) == 0) return;
    void* driver = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (driver == nullptr) return;
    using parser = void (*)(int count, const char* const* arguments, const char* overview);
    constexpr std::array arguments{"quoth", "-enable-epilogue-vectorization=false"};
    if (const auto parse = reinterpret_cast<parser>(dlsym(driver, "LLVMParseCommandLineOptions")))
        parse(static_cast<int>(arguments.size()), arguments.data(), "");
    dlclose(driver);
}

}  // namespace quoth::detail
