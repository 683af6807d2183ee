#include "shim.hpp"

#include <boost/callable_traits/args.hpp>
#include <boost/callable_traits/return_type.hpp>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <numeric>

namespace shim {
namespace {

struct records {
    std::mutex lock;
    call_counts calls;
    std::set<std::size_t> group_sizes;
    long countdown = -1;
    std::string failing;
    cl_int status = CL_SUCCESS;
    std::map<std::pair<std::size_t, cl_device_info>, std::string> disguises;
    std::map<cl_device_id, std::size_t> indices;
    std::map<std::string, std::string> platform_names;  ///< With their null characters.
    kernel_limits kernel_limit;
    std::map<cl_program, int> limited_programs;
    std::size_t renamed_devices = 0;
    std::string preamble, log;
    bool refuses_profiling = false, skips_launches = false;
};

// Never destroyed: handles are released while the process exits.
records& kept() {
    static auto* const all = new records;
    return *all;
}

std::atomic<long> live = 0;

cl_int injected_status(std::string_view function) {
    const std::lock_guard guard(kept().lock);
    ++kept().calls[std::string(function)];
    return function == kept().failing && kept().countdown-- == 0 ? kept().status : CL_SUCCESS;
}

template <class Function>
Function* real(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

template <class Argument>
void count_event(Argument argument) {
    if constexpr (std::is_same_v<Argument, cl_event*>) live += argument != nullptr ? 1 : 0;
}

template <class Result, class... Arguments>
Result intercept(std::string_view name, Result (*function)(Arguments...), Arguments... arguments) {
    if (name.starts_with("clRetain") || name.starts_with("clRelease")) {
        live += name.starts_with("clRetain") ? 1 : -1;
        return function(arguments...);
    }
    const cl_int injected = injected_status(name);
    if constexpr (std::is_same_v<Result, cl_int>) {
        // A wait fails because its commands have ended badly, not before they have ended.
        if (injected != CL_SUCCESS && name != "clFinish" && name != "clWaitForEvents") return injected;
        const cl_int status = function(arguments...);
        if (status == CL_SUCCESS) (count_event(arguments), ...);
        return injected != CL_SUCCESS ? injected : status;
    } else {
        if (injected != CL_SUCCESS) {
            if (cl_int* status = std::get<sizeof...(Arguments) - 1>(std::tie(arguments...))) *status = injected;
            return nullptr;
        }
        const Result made = function(arguments...);
        if (made != nullptr) (count_event(arguments), ...);
        if (made != nullptr && name.starts_with("clCreate")) ++live;
        return made;
    }
}

cl_int answer_with(const std::string& bytes, std::size_t room, void* answer, std::size_t* size) {
    if (size != nullptr) *size = bytes.size();
    if (answer != nullptr) bytes.copy(static_cast<char*>(answer), room);
    return CL_SUCCESS;
}

std::size_t limit_of(cl_kernel kernel) {
    if (!kept().kernel_limit) return SIZE_MAX;
    std::array<char, 256> name{};
    real<decltype(clGetKernelInfo)>("clGetKernelInfo")(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(),
                                                       nullptr);
    cl_program program = nullptr;
    real<decltype(clGetKernelInfo)>("clGetKernelInfo")(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program,
                                                       nullptr);
    std::map<cl_program, int>& met = kept().limited_programs;
    return kept().kernel_limit(name.data(), met.emplace(program, met.size()).first->second);
}

}  // namespace

mishap in_cache_write = mishap::none;

long live_handles() { return live; }

call_counts calls_of(const std::function<void()>& action) {
    const auto take = [] {
        const std::lock_guard guard(kept().lock);
        return std::exchange(kept().calls, {});
    };
    take();
    action();
    return take();
}

std::set<std::size_t> group_sizes() {
    const std::lock_guard guard(kept().lock);
    return std::exchange(kept().group_sizes, {});
}

void fail(const std::string& function, long skipped, cl_int status) {
    const std::lock_guard guard(kept().lock);
    kept().failing = function;
    kept().countdown = skipped;
    kept().status = status;
}

bool disarm() {
    const std::lock_guard guard(kept().lock);
    kept().failing.clear();
    return kept().countdown < 0;
}

void disguise(std::size_t index, cl_device_info query, const std::string& bytes) {
    kept().disguises[{index, query}] = bytes;
}

void rename_platform(const std::string& from, const std::string& to, std::size_t devices) {
    kept().platform_names[from + '\0'] = to + '\0';
    kept().renamed_devices = devices;
}

void limit_kernels(kernel_limits limit) {
    kept().kernel_limit = std::move(limit);
    kept().limited_programs.clear();
}

void precede_sources(const std::string& text) { kept().preamble = text; }

void replace_logs(const std::string& text) { kept().log = text + '\0'; }

void skip_launches() { kept().skips_launches = true; }

void refuse_profiling() { kept().refuses_profiling = true; }

}  // namespace shim

#define PARAMETER(z, i, name) std::tuple_element_t<i, boost::callable_traits::args_t<decltype(name)>> a##i
#define INTERCEPT(name, arity)                                                                                     \
    extern "C" boost::callable_traits::return_type_t<decltype(name)> name(BOOST_PP_ENUM(arity, PARAMETER, name)) { \
        static auto* const function = shim::real<decltype(name)>(#name);                                           \
        return shim::intercept(#name, function, BOOST_PP_ENUM_PARAMS(arity, a));                                   \
    }
#define COUNT(kind) INTERCEPT(clRetain##kind, 1) INTERCEPT(clRelease##kind, 1)

// clang-format off
COUNT(Context) COUNT(CommandQueue) COUNT(MemObject) COUNT(Program) COUNT(Kernel) COUNT(Event)
INTERCEPT(clCreateContext, 6) INTERCEPT(clGetCommandQueueInfo, 5)
INTERCEPT(clFlush, 1) INTERCEPT(clFinish, 1)
INTERCEPT(clCreateBuffer, 5) INTERCEPT(clCreateSubBuffer, 5) INTERCEPT(clGetMemObjectInfo, 5)
INTERCEPT(clCreateProgramWithBinary, 7) INTERCEPT(clBuildProgram, 6)
INTERCEPT(clGetProgramInfo, 5)
INTERCEPT(clCreateKernel, 3) INTERCEPT(clSetKernelArg, 4) INTERCEPT(clGetKernelInfo, 5)
INTERCEPT(clGetKernelArgInfo, 6)
INTERCEPT(clCreateUserEvent, 2) INTERCEPT(clSetUserEventStatus, 2) INTERCEPT(clWaitForEvents, 2)
INTERCEPT(clGetEventInfo, 5) INTERCEPT(clGetEventProfilingInfo, 5)
INTERCEPT(clEnqueueReadBuffer, 9) INTERCEPT(clEnqueueWriteBuffer, 9) INTERCEPT(clEnqueueCopyBuffer, 9)
INTERCEPT(clEnqueueReadBufferRect, 14) INTERCEPT(clEnqueueWriteBufferRect, 14) INTERCEPT(clEnqueueCopyBufferRect, 13)
INTERCEPT(clEnqueueFillBuffer, 9) INTERCEPT(clEnqueueMapBuffer, 10) INTERCEPT(clEnqueueUnmapMemObject, 6)
INTERCEPT(clEnqueueMarkerWithWaitList, 4)

extern "C" cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                                         const size_t* global, const size_t* local, cl_uint waits,
                                         const cl_event* after, cl_event* made) {
    // clang-format on
    static auto* const function = shim::real<decltype(clEnqueueNDRangeKernel)>("clEnqueueNDRangeKernel");
    {
        const std::lock_guard guard(shim::kept().lock);
        shim::kept().group_sizes.insert(local != nullptr ? local[0] : 0);
    }
    if (shim::kept().skips_launches) return clEnqueueMarkerWithWaitList(queue, waits, after, made);
    if (local != nullptr &&
        std::accumulate(local, local + rank, std::size_t{1}, std::multiplies<>()) > shim::limit_of(kernel))
        return CL_INVALID_WORK_GROUP_SIZE;
    return shim::intercept("clEnqueueNDRangeKernel", function, queue, kernel, rank, offset, global, local, waits, after,
                           made);
}

// The library passes one string, with a null character at its end.
extern "C" cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                                const size_t* lengths, cl_int* status) {
    static auto* const function = shim::real<decltype(clCreateProgramWithSource)>("clCreateProgramWithSource");
    const std::string text = shim::kept().preamble + *strings;
    const char* preceded = text.c_str();
    return shim::intercept("clCreateProgramWithSource", function, context, count,
                           shim::kept().preamble.empty() ? strings : &preceded, lengths, status);
}

extern "C" cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                                           size_t room, void* answer, size_t* size) {
    static auto* const function = shim::real<decltype(clGetKernelWorkGroupInfo)>("clGetKernelWorkGroupInfo");
    const cl_int status =
        shim::intercept("clGetKernelWorkGroupInfo", function, kernel, device, query, room, answer, size);
    if (auto* items = static_cast<std::size_t*>(answer); status == CL_SUCCESS && query == CL_KERNEL_WORK_GROUP_SIZE)
        *items = std::min(*items, shim::limit_of(kernel));
    return status;
}

extern "C" cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties properties, cl_int* status) {
    static auto* const function = shim::real<decltype(clCreateCommandQueue)>("clCreateCommandQueue");
    if (!shim::kept().refuses_profiling || (properties & CL_QUEUE_PROFILING_ENABLE) == 0)
        return shim::intercept("clCreateCommandQueue", function, context, device, properties, status);
    if (status != nullptr) *status = CL_INVALID_QUEUE_PROPERTIES;
    return nullptr;
}

extern "C" cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                                 cl_uint* count) {
    const cl_int status = shim::real<decltype(clGetDeviceIDs)>("clGetDeviceIDs")(platform, type, room, ids, count);
    for (std::size_t i = 0; status == CL_SUCCESS && i < room; ++i) shim::kept().indices[ids[i]] = i;
    return status;
}

extern "C" cl_int clGetDeviceInfo(cl_device_id id, cl_device_info query, size_t room, void* answer, size_t* size) {
    const shim::records& kept = shim::kept();
    const auto found =
        kept.indices.contains(id) ? kept.disguises.find({kept.indices.at(id), query}) : kept.disguises.end();
    if (found == kept.disguises.end())
        return shim::real<decltype(clGetDeviceInfo)>("clGetDeviceInfo")(id, query, room, answer, size);
    return shim::answer_with(found->second, room, answer, size);
}

extern "C" cl_int clGetProgramBuildInfo(cl_program program, cl_device_id id, cl_program_build_info query, size_t room,
                                        void* answer, size_t* size) {
    static auto* const function = shim::real<decltype(clGetProgramBuildInfo)>("clGetProgramBuildInfo");
    if (query == CL_PROGRAM_BUILD_LOG && !shim::kept().log.empty())
        return shim::answer_with(shim::kept().log, room, answer, size);
    return shim::intercept("clGetProgramBuildInfo", function, program, id, query, room, answer, size);
}

extern "C" cl_int clGetPlatformInfo(cl_platform_id id, cl_platform_info query, size_t room, void* answer,
                                    size_t* size) {
    static auto* const function = shim::real<decltype(clGetPlatformInfo)>("clGetPlatformInfo");
    const auto& names = shim::kept().platform_names;
    if (query != CL_PLATFORM_NAME || names.empty()) return function(id, query, room, answer, size);
    std::size_t length = 0;
    function(id, query, 0, nullptr, &length);
    std::string name(length, '\0');
    function(id, query, length, name.data(), nullptr);
    const bool renames = names.contains(name) && shim::kept().renamed_devices > 0;
    if (renames && answer != nullptr) --shim::kept().renamed_devices;
    return shim::answer_with(renames ? names.at(name) : name, room, answer, size);
}

extern "C" ssize_t write(int file, const void* bytes, size_t count) {
    std::error_code ignored;
    if (shim::in_cache_write == shim::mishap::none ||
        std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), ignored).extension() != ".quoth")
        return syscall(SYS_write, file, bytes, count);
    const ssize_t written = syscall(SYS_write, file, bytes, count / 2);
    if (shim::in_cache_write == shim::mishap::killed) raise(SIGKILL);
    return written;
}
