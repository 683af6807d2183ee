// Random programs with local memory, barriers, group and subgroup operations and atomics, against a model of the group.
//   QUOTH_PROGRAMS=20000 QUOTH_SEED=7 test_cooperation --source-file=*/random_groups.cpp
// A kernel holds a batch of programs, one after another. Batch n takes the seed QUOTH_SEED + n, and depends on nothing
// else but the size of a subgroup: that also decides how many programs it has, its group, and whether it is checked.
#include "program.hpp"

namespace cooperation {
namespace {

/// Each group has inputs of its own, and so takes its own way through a program.
constexpr std::size_t groups = 4;
constexpr std::array<std::size_t, 5> batch_sizes{1, 2, 4, 8, 10};
/// Rows and columns. PoCL compiles groups of up to two items by another method.
constexpr std::array<std::array<word, 2>, 7> group_shapes{{{1, 8}, {1, 2}, {1, 64}, {3, 5}, {1, 1}, {1, 37}, {2, 16}}};

class batch {
public:
    explicit batch(std::uint64_t seed)
        : seed_(seed), random_(seed), shape_(group_shapes.at(seed % group_shapes.size())), argument_(any_word()) {
        const std::size_t wanted = batch_sizes.at(seed % batch_sizes.size());
        // A return would skip the programs after it.
        while (programs_.size() < wanted) try_program(programs_.size() + 1 == wanted);
    }

    void check() const {
        words input, rows, output(before_.size() * items());
        for (const group_state& each : before_) {
            input.insert(input.end(), each.input.begin(), each.input.end());
            rows.insert(rows.end(), each.row.begin(), each.row.end());
        }
        const bool checked = seed_ % 30 == 0;
        const auto kernel = default_provider().compile(quoted(), {.checked = checked}).kernel;
        kernel(_2D(shape_[0], groups * shape_[1], shape_[0], shape_[1]), argument_, input, rows, output);

        words wanted_rows, wanted_output;
        for (const group_state& each : after_) {
            wanted_rows.insert(wanted_rows.end(), each.row.begin(), each.row.end());
            wanted_output.insert(wanted_output.end(), each.output.begin(), each.output.end());
        }
        INFO(kernel.source());
        CHECK((rows == wanted_rows && output == wanted_output));
    }

    [[nodiscard]] std::size_t size() const { return programs_.size(); }

private:
    word any_word() { return static_cast<word>(random_()); }
    [[nodiscard]] word items() const { return shape_[0] * shape_[1]; }

    group_state random_group() {
        group_state made{.argument = argument_, .row = words(items()), .output = words(items())};
        for (word& each : made.input) each = any_word();
        for (word& each : made.row) each = any_word();
        return made;
    }

    /// Keeps a program unless it has a race.
    void try_program(bool may_return) {
        node program = random_program(random_, may_return);
        std::vector<group_state> before, after;
        for (std::size_t group = 0; group < groups; ++group) {
            after.push_back(before.emplace_back(random_group()));
            try {
                run_model(program, after.back(), static_cast<std::size_t>(default_provider().device().subgroup_size));
            } catch (const not_defined&) {
                return;
            }
        }
        programs_.push_back(std::move(program));
        before_.insert(before_.end(), before.begin(), before.end());
        after_.insert(after_.end(), after.begin(), after.end());
    }

    [[nodiscard]] quotation<_2D, val<word>, array<const word>, array<word>, array<word>> quoted() const {
        const auto body = [&](_2D r, val<word> argument, array<const word> input, array<word> rows, array<word> out) {
            for (std::size_t i = 0; i < programs_.size(); ++i) {
                const val<word> place = static_cast<word>(i * groups) + r.group_id(1);
                const local_array<word> first(items()), second(items());
                trace(programs_[i], {r, items(), argument, input, {first, second, rows}, out, place});
            }
        };
        return quote("programs", {"argument", "input", "rows", "out"}, body);
    }

    std::uint64_t seed_;
    engine random_;
    std::array<word, 2> shape_;
    word argument_;
    std::vector<node> programs_;
    std::vector<group_state> before_, after_;  ///< Each group's, of each program.
};

}  // namespace

TEST_CASE("random programs give on the device what a model of the group gives") {
    const std::uint64_t seed = setting("QUOTH_SEED", 1), count = setting("QUOTH_PROGRAMS", 150);
    std::uint64_t done = 0, next = seed;
    for (; done < count; ++next) {
        INFO("QUOTH_SEED=", next);
        const batch programs(next);
        programs.check();
        done += programs.size();
    }
    MESSAGE(done, " programs ran on ", default_provider().device().name, ", in ", next - seed, " kernels");
}

TEST_CASE("the batches that have each shown a fault of PoCL's") {
    for (const std::uint64_t seed : {24U, 268U, 299U, 663U, 953U, 1119U, 1185U, 1451U, 1523U, 3305U, 4964U}) {
        INFO("QUOTH_SEED=", seed);
        batch(seed).check();
    }
}

}  // namespace cooperation
