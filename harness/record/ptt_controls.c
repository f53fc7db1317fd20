// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/ptt_controls.h"

#include <errno.h>
#include <unistd.h>

#include "harness/machine/limits.h"
#include "harness/machine/pci_functions.h"
#include "harness/machine/pmu.h"
#include "harness/machine/undo.h"
#include "harness/record/observation.h"

#define TUNE_VALUES 3
/* The driver changes its filters in a delayed work item. */
#define FILTER_POLLS 500
#define FILTER_POLL_MICROSECONDS 20000

int ptt_try_event(const struct ptt_pmu *pmu, const char *terms, struct recorder_setup setup,
		  struct evidence *evidence)
{
	int refusal;
	struct error error;

	perf_writer_prepare(&setup.attr);
	if (!pmu_configure(pmu->name, terms, &setup.attr, &error))
		return evidence_error(evidence, "%s", error.text);
	recorder_close(recorder_try(&setup, &refusal));
	return refusal;
}

void ptt_observe_bad_events(const struct ptt_pmu *pmu, const struct ptt_filter *root_port,
			    struct evidence *evidence)
{
	static const char *const bad_terms[] = { "type=0", "type=8", "type=1,direction=4",
						 "type=1,format=2" };
	/* Root ports have the even bits only. */
	static const char *const bad_filters[] = { "filter=0x80002,type=1", "filter=0xffff,type=1" };
	autofree char *good = xasprintf("filter=%#x,type=1", root_port->value);
	struct recorder_setup usual = ptt_setup(pmu), on_task = usual, small = usual;

	for (size_t i = 0; i < ARRAY_SIZE(bad_terms) + ARRAY_SIZE(bad_filters); i++) {
		autofree char *terms = i < ARRAY_SIZE(bad_terms)
					       ? xasprintf("filter=%#x,%s", root_port->value, bad_terms[i])
					       : xstrdup(bad_filters[i - ARRAY_SIZE(bad_terms)]);

		observe_errno(evidence, EINVAL, ptt_try_event(pmu, terms, usual, evidence), "opening %s/%s/",
			      pmu->name, terms);
	}
	on_task.pid = 0;
	observe_errno(evidence, EOPNOTSUPP, ptt_try_event(pmu, good, on_task, evidence),
		      "opening an event on a task");
	small.aux_size /= 2;
	observe_errno(evidence, ENOMEM, ptt_try_event(pmu, good, small, evidence),
		      "mapping an AUX buffer that is smaller than the four DMA buffers");
}

static void observe_tune_write(const char *path, const char *value, int due, struct evidence *evidence)
{
	observe_errno(evidence, due, attribute_write(value, "%s", path) ? 0 : errno, "writing %s to %s",
		      value, path);
}

/* The files get different values before any is read, so that two which share a register show. */
void ptt_observe_tuning(const struct ptt_pmu *pmu, struct evidence *evidence)
{
	static const char *const values[TUNE_VALUES] = { "0", "1", "2" };
	name_list paths = folder_list(PMU_FOLDER "/%s/tune", pmu->name);
	struct error error;

	if (!limits_require(DISTURBS_SYSFS, NULL, evidence)) {
		name_list_free(&paths);
		return;
	}
	observe_text(evidence, "some", paths.count ? "some" : "none", "the files in tune of %s", pmu->name);
	vec_for(path, &paths) {
		autofree char *name = *path;

		*path = xasprintf(PMU_FOLDER "/%s/tune/%s", pmu->name, name);
		if (!undo_note(*path, &error))
			observe_text(evidence, "a value", error.text, "reading %s", name);
	}
	for (size_t round = 0; round < TUNE_VALUES; round++) {
		for (size_t i = 0; i < paths.count; i++) {
			observe_tune_write(paths.items[i],
					   values[(i + round * (1 + i / TUNE_VALUES)) % TUNE_VALUES], 0,
					   evidence);
			observe_tune_write(paths.items[i], "-1", EINVAL, evidence);
		}
		for (size_t i = 0; i < paths.count; i++) {
			autofree char *seen = attribute_text("%s", paths.items[i]);

			observe_text(evidence, values[(i + round * (1 + i / TUNE_VALUES)) % TUNE_VALUES],
				     seen ?: "unreadable", "%s", paths.items[i]);
		}
	}
	name_list_free(&paths);
}

static void observe_filter(const struct ptt_pmu *pmu, const struct ptt_filter *filter, bool due,
			   const char *moment, struct evidence *evidence)
{
	autofree char *path = xasprintf(PMU_FOLDER "/%s/requester_filters/%s", pmu->name, filter->address);
	autofree char *terms = xasprintf("filter=%#x,type=1", filter->value);

	for (int poll = 0; poll < FILTER_POLLS && path_exists("%s", path) != due; poll++)
		usleep(FILTER_POLL_MICROSECONDS);
	observe_text(evidence, due ? "there" : "absent", path_exists("%s", path) ? "there" : "absent",
		     "the filter of %s %s", filter->address, moment);
	observe_errno(evidence, due ? 0 : EINVAL, ptt_try_event(pmu, terms, ptt_setup(pmu), evidence),
		      "opening an event for %s %s", filter->address, moment);
}

void ptt_observe_rescan(const struct ptt_pmu *pmu, struct evidence *evidence)
{
	const struct ptt_filter *unused = NULL;
	struct error error;

	vec_for(filter, &pmu->filters)
		if (!filter->root_port && pci_function_is_unused(filter->address))
			unused = filter;
	if (!unused) {
		evidence_needs(evidence, "every PCI function has a driver");
		return;
	}
	if (!pci_remove(unused->address, evidence))
		return;
	observe_filter(pmu, unused, false, "after the function was removed", evidence);
	if (!undo_all(&error))
		evidence_error(evidence, "%s", error.text);
	else if (!path_exists(PCI_FOLDER "/%s", unused->address))
		evidence_error(evidence, "a scan of its bus did not find the PCI function %s again",
			       unused->address);
	else
		observe_filter(pmu, unused, true, "after the function was found again", evidence);
}
