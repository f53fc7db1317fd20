// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/etm_capture.h"

#include "harness/machine/devices.h"
#include "harness/machine/pmu.h"

static info_words describe(const struct etm_capture *capture)
{
	return perf_etm_info(capture->pmu_type, capture->snapshot, capture->tracers.items,
			     capture->tracers.count);
}

struct etm_capture etm_capture_open(int fd, const struct perf_event_attr *attr, const route_list *routes)
{
	struct etm_capture capture = { .pmu_type = attr->type };
	uint32_t config = tracer_config(attr);

	vec_for(route, routes) {
		struct tracer tracer = tracer_read(*route);

		tracer.config = config;
		vec_push(&capture.tracers, tracer);
	}

	info_words info = describe(&capture);

	capture.writer = perf_writer_open(fd, CAPTURE_ETM, ETM_PMU, attr, info.count);
	vec_free(&info);
	return capture;
}

void etm_capture_learn_ids(struct etm_capture *capture, const struct recorder *recorder)
{
	vec_for(announced, &recorder->hardware_ids)
		vec_for(tracer, &capture->tracers)
			if (tracer->cpu == announced->cpu)
				tracer->trace_id = announced->trace_id;
}

bool etm_capture_close(struct etm_capture *capture)
{
	info_words info = describe(capture);
	uint64_t midr = capture->tracers.count ? cpu_midr(capture->tracers.items[0].cpu) : 0;
	bool written = perf_writer_close(capture->writer, info.items, midr);

	vec_free(&info);
	vec_free(&capture->tracers);
	return written;
}
