// The benchmarks' harness. A row times Quoth beside a peer in one run, checks the result, and prints their ratio.
#pragma once

#include <quoth/quoth.hpp>

#include <any>
#include <functional>
#include <string>

namespace bench {

/// One side of a row.
struct contender {
    std::string name;
    std::function<void()> run;           ///< Is timed, and must wait for its work.
    std::function<void()> restore = {};  ///< Comes before each run, is not timed, and must wait too.
};

/// For a row that is reported without a target.
inline constexpr double no_goal = 0;

/// The provider that all rows share, on the default device.
const quoth::provider& shared_provider();
bool on_gpu();

/// The median seconds of each contender, warmed up and timed in turns.
std::vector<double> time_in_turns(const std::vector<contender>& contenders, bool is_brief = false);
/// For a row among very many: its turns are shorter on a GPU, and fewer on a CPU.
inline constexpr bool brief_turns = true;

/// Of one run.
double seconds_of(const contender& side);

/// Times both sides, then asks whether the result is `correct`. `goal` is the highest ratio of their times that holds.
void compare(const std::string& work, const contender& ours, const contender& peer, double goal,
             const std::function<bool()>& correct);

/// A row whose seconds were measured in another way.
void report(const std::string& work, double ours, const std::string& peer, double theirs, double goal, bool correct);

/// A row that is not a time, such as a size or an error.
void remark(const std::string& work, const std::string& finding, bool correct = true);

/// A row for the heap that what `make(count)` returns keeps in use, and for ten times the count.
void compare_heap(const std::string& what, int count, const std::function<std::any(int)>& make);

/// A global of this type adds rows to the program. They run if `name` holds one of the filters.
struct benchmark {
    benchmark(const char* name, std::function<void()> rows);
};

}  // namespace bench
