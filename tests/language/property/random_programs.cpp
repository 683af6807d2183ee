// Proves the rule: random programs give the same bits on the device as in plain C++.
//   QUOTH_PROGRAMS=20000 QUOTH_SEED=7 test_property
// Programs are built in batches. Batch n takes the seed QUOTH_SEED + n, and depends on nothing else: that also
// decides whether it has loops, aliased arrays, device functions and checks.
#include "machines.hpp"

#include <fmt/format.h>

namespace property {
namespace {

constexpr std::size_t batch_size = 50, runs_wanted = 8, runs_needed = 3, attempts = 24;

choice random_choice(engine& random) {
    const auto any = [&]<class T>(T) { return std::get<T>(random_scalar(random, id_of<T>)); };
    switch (random() % 5) {
        case 0: return any(std::int8_t{});
        case 1: return inner_record{any(std::int16_t{}), any(0.0F)};
        case 2: return std::optional(any(half{}));
        case 3: return std::optional<half>();
        default: return any(std::uint64_t{});
    }
}

memory random_memory(engine& random) {
    const auto number = [&] { return std::get<int>(random_scalar(random, id_of<int>)); };
    memory made{};
    for (auto& numbers : made.numbers)
        for (int& each : numbers) each = number();
    for (auto& records : made.records)
        for (record& each : records) {
            for (type_id type = 0; type < scalar_types; ++type)
                with_type(type, [&]<class T>(T) { member<T>(each) = std::get<T>(random_scalar(random, type)); });
            each.list = {number(), number()};
            each.lanes = {number(), number()};
            if (random() % 3 != 0) each.maybe = number();
            each.which = random_choice(random);
            each.pair = {static_cast<unsigned>(number()), static_cast<unsigned>(number())};
        }
    return made;
}

/// Exact text for each value. A NaN's sign and payload are the device's own choice.
template <class T>
std::string text_of(const T& x) {
    if constexpr (std::is_same_v<T, inner_record>)
        return text_of(x.i16) + text_of(x.f32);
    else if constexpr (requires { x.has_value(); })
        return x ? text_of(*x) : " none";
    else
        return std::isnan(static_cast<double>(x)) ? " nan" : fmt::format(" {}", +x);
}

std::string text_of(const memory& data) {
    std::string text;
    for (std::size_t which = 0; which < 2; ++which)
        for (std::size_t i = 0; i < elements; ++i) {
            const record& each = data.records[which][i];
            text += fmt::format("\n{} {} {} {} {}", data.numbers[which][i], each.list[0], each.list[1], each.lanes.x,
                                each.lanes.y);
            for (type_id type = 0; type < scalar_types; ++type)
                with_type(type, [&]<class T>(T) { text += text_of(member<T>(each)); });
            text +=
                text_of(each.maybe) + text_of(each.pair.low) + text_of(each.pair.high) + text_of(each.which.index());
            text += std::visit([](const auto& held) { return text_of(held); }, each.which);
        }
    return text;
}

/// A bundle, of two bundles.
struct arrays {
    std::array<array<int>, 2> numbers;
    std::array<array<record>, 2> records;
};

class batch {
public:
    explicit batch(std::uint64_t seed)
        : seed_(seed),
          with_loops_(seed % 2 == 0),
          aliased_(seed / 2 % 2 == 0),
          in_functions_(seed % 3 == 0),
          checked_(seed % 16 == 4) {
        engine random(seed);
        // The driver's time grows steeply with the size of a checked kernel.
        // Each program's return is a level of llvmpipe's nesting.
        const std::size_t wanted = batch_size / (checked_ ? 10 : on_llvmpipe() ? 2 : 1);
        while (programs_.size() < wanted) try_program(random);
    }

    /// Runs all programs, in a kernel that is widened or not.
    void check(bool widen) const {
        const provider p = default_provider();
        // Runs lie scattered among idle items, of which a GPU needs many to be worth widening for.
        const std::size_t enough = 4096 * (p.device().type == device_type::cpu ? 1 : p.device().cores);
        const std::size_t items = widen ? std::max(enough, runs_.size()) + 37 : runs_.size();
        std::vector<int2> jobs(items, int2{-1, 0});
        std::array<ints, 2> numbers;
        std::array<std::vector<record>, 2> records;
        for (std::size_t i = 0; i < runs_.size(); ++i) {
            jobs[items - 1 - i * (items / runs_.size())] = {runs_[i].program, static_cast<int>(i) * elements};
            for (std::size_t which = 0; which < 2; ++which) {
                std::ranges::copy(runs_[i].before.numbers[which], std::back_inserter(numbers[which]));
                std::ranges::copy(runs_[i].before.records[which], std::back_inserter(records[which]));
            }
        }
        const std::size_t second = aliased_ ? 0 : 1;
        const auto kernel =
            p.compile(quoted(0, programs_.size()), {.checked = checked_, .contract = false, .widen = widen}).kernel;
        kernel(_1D(items), jobs,
               std::tuple(std::tie(numbers[0], numbers[second]), std::tie(records[0], records[second])));
        REQUIRE(is_widened(kernel.source()) == widen);

        for (std::size_t i = 0; i < runs_.size(); ++i) {
            memory got{};
            for (std::size_t which = 0; which < 2; ++which) {
                std::copy_n(&numbers[which][i * elements], elements, got.numbers[which].begin());
                std::copy_n(&records[which][i * elements], elements, got.records[which].begin());
            }
            const auto program = static_cast<std::size_t>(runs_[i].program);
            INFO("QUOTH_SEED=", seed_, ", widened: ", widen, ", aliased: ", aliased_, "\n",
                 quoted(program, program + 1).source(), "before:", text_of(runs_[i].before));
            CHECK(text_of(got) == runs_[i].expected);
        }
    }

    [[nodiscard]] std::size_t size() const { return programs_.size(); }
    [[nodiscard]] bool can_widen() const { return !with_loops_ && !on_llvmpipe(); }

private:
    struct run {
        int program;
        memory before;
        std::string expected;
    };

    /// Keeps a program with the inputs on which C++ defines it, if there are enough of them.
    void try_program(engine& random) {
        node program = random_program(random, with_loops_);
        std::vector<run> defined;
        for (std::size_t i = 0; i < attempts && defined.size() < runs_wanted; ++i) {
            const memory before = random_memory(random);
            memory result = before;
            try {
                native_machine(result, aliased_).run(program);
                defined.push_back({static_cast<int>(programs_.size()), before, text_of(result)});
            } catch (const not_defined&) {
                continue;
            }
        }
        if (defined.size() < runs_needed) return;
        programs_.push_back(std::move(program));
        runs_.insert(runs_.end(), defined.begin(), defined.end());
    }

    using batch_kernel = quotation<_1D, array<const int2>, arrays>;

    /// Each item's job names its program and its first element.
    [[nodiscard]] batch_kernel quoted(std::size_t first, std::size_t last) const {
        return quote("programs", {"jobs", "all"}, [&](_1D r, array<const int2> jobs, const arrays& all) {
            const val<int2> job = jobs[r];
            for (std::size_t i = first; i < last; ++i)
                if_(job.x == static_cast<int>(i), [&] {
                    const auto program = [&](const arrays& passed, val<int> first_element) {
                        // A function may also capture the kernel's arrays.
                        tracing_machine(all.numbers, passed.records, first_element).run(programs_[i]);
                    };
                    in_functions_ ? device_function("program", program)(all, job.y) : program(all, job.y);
                    return_();
                });
        });
    }

    static bool is_widened(const std::string& source) { return has(source, " first = "); }

    std::uint64_t seed_;
    bool with_loops_, aliased_, in_functions_, checked_;
    std::vector<node> programs_;
    std::vector<run> runs_;
};

}  // namespace

TEST_CASE("random programs mean on the device what they mean in C++") {
    if (std::is_same_v<widest_real, double> && lacks(&device::has_double)) return;
    const std::uint64_t seed = setting("QUOTH_SEED", 1), count = setting("QUOTH_PROGRAMS", 200);
    std::uint64_t done = 0, widened = 0;
    for (std::uint64_t next = seed; done < count; ++next) {
        const batch programs(next);
        done += programs.size();
        programs.check(false);
        if (programs.can_widen()) programs.check(true), widened += programs.size();
    }
    MESSAGE(done, " programs ran on ", default_provider().device().name, ", ", widened, " of them also widened");
}

}  // namespace property
