// Cases that pass, skip and fail on purpose, for `skip_statuses.sh`.
#include "skip.hpp"

#include <doctest/doctest.h>

TEST_CASE("passes") { CHECK(true); }
TEST_CASE("skips") { report_skipped("the probe lacks a feature"); }
TEST_CASE("fails") { CHECK(false); }
