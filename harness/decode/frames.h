// SPDX-License-Identifier: GPL-2.0-or-later
/* The CoreSight formatter's frames, in which a sink interleaves the bytes of several trace IDs. */
#pragma once

#include "harness/capture/capture.h"

struct frame {
	unsigned count;
	uint8_t bytes[FRAME_SIZE], ids[FRAME_SIZE];
};

/* What the sink drivers write over the first frame of a buffer that wrapped. */
bool frame_is_barrier(const uint8_t *packed);
bool frame_changes_id(const uint8_t *packed);

/* `id` is the trace ID in force, before the frame and after it. A barrier holds nothing, and makes it 0. */
void frame_unpack(const uint8_t *packed, uint8_t *id, struct frame *frame);
/* Puts other bytes in the places of those that frame_unpack() gave. The IDs stay as they are. */
void frame_repack(uint8_t *packed, const struct frame *frame);
