#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>

#include <iostream>

int main() {
    boost::compute::command_queue queue = boost::compute::system::default_queue();
    boost::compute::vector<int> numbers(std::vector<int>{3, 1, 2}, queue);
    boost::compute::sort(numbers.begin(), numbers.end(), queue);
    int sum = 0;
    boost::compute::reduce(numbers.begin(), numbers.end(), &sum, queue);
    std::cout << sum << '\n';
}
