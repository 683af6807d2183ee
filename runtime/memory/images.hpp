// What differs for memory that is an image.
#pragma once

#include "runtime/launch/submission.hpp"

namespace quoth::detail {

inline bool is_of_image(const any_region& box) { return box.whole.memory && box.whole.memory->is_image; }

/// Moves a box of an image to or from the host, where it is packed.
void enqueue_image_read(submission& to, const any_region& box, void* host, bool blocks);
void enqueue_image_write(submission& to, const any_region& box, const void* host, bool blocks);

/// Moves a box of an image to or from a buffer, where it is packed from the byte `start` on.
void enqueue_image_to_buffer(submission& to, const any_region& box, cl_mem buffer, std::size_t start);
void enqueue_buffer_to_image(submission& to, cl_mem buffer, std::size_t start, const any_region& box);

/// The provider's own, which lasts as long as it does.
cl_sampler sampler_for(provider_state& on, ir::sampling how, location where);

}  // namespace quoth::detail
