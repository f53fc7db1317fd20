// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/rewire.h"

#include <libfdt.h>
#include <string.h>

#include "base/named_output.h"
#include "paths/build.h"
#include "paths/ports.h"

/* For a new property, or a node's longer name. */
#define ROOM_FOR_AN_EDIT 64

struct edit {
	const struct node *node;
	const char *property;
	uint32_t value;
};

struct editor {
	struct tree tree;
	const char *root;
	VEC(struct edit) edits;
	struct error *error;
};

/* The funnel or replicator that has the port. All CPUs count as one such device, NULL. */
static const struct device *holder_of(const struct correction *correction)
{
	return correction->kind == CORRECT_CPU    ? NULL
	       : correction->kind == CORRECT_PORT ? correction->link->to
						  : correction->link->from;
}

static const struct correction *find_move(const correction_list *moves, const struct correction *like,
					  int place, bool to_it)
{
	vec_for(move, moves)
		if (move->kind == like->kind && holder_of(move) == holder_of(like) &&
		    (to_it ? move->found : move->described) == place)
			return move;
	return NULL;
}

/* Two devices in one place would keep the kernel from registering either of them. */
static void make_way(const correction_list *corrections, struct correction staying, correction_list *moves)
{
	if (find_move(corrections, &staying, staying.described, false))
		return;
	staying.found = staying.described;
	for (const struct correction *move; (move = find_move(corrections, &staying, staying.found, true));)
		staying.found = move->described;
	if (staying.found != staying.described)
		vec_push(moves, staying);
}

static correction_list all_moves(const struct topology *topology, const correction_list *corrections)
{
	correction_list moves = { 0 };

	vec_for(correction, corrections)
		vec_push(&moves, *correction);
	vec_for(device, &topology->devices)
		if (device_is_tracer(*device))
			make_way(corrections,
				 (struct correction){ CORRECT_CPU, *device, NULL, (*device)->cpu, -1 },
				 &moves);
	vec_for(link, &topology->links) {
		make_way(corrections, (struct correction){ CORRECT_PORT, link->from, link, link->in, -1 },
			 &moves);
		make_way(corrections, (struct correction){ CORRECT_OUTPUT, link->to, link, link->out, -1 },
			 &moves);
	}
	return moves;
}

static const struct node *node_of(const struct editor *editor, const struct device *device)
{
	return tree_find_path(&editor->tree, device->firmware_node ?: "");
}

/* The kernel need not number the CPUs in the tree's order. */
static const struct node *node_of_cpu(const struct editor *editor, int cpu)
{
	static const char base[] = "/devicetree/base";
	autofree char *link = xasprintf("%s/devices/system/cpu/cpu%d/of_node", editor->root, cpu);
	autofree char *target = realpath(link, NULL);
	const char *path = target ? strstr(target, base) : NULL;

	return path ? tree_find_path(&editor->tree, path + strlen(base)) : NULL;
}

static bool plan_cpu(struct editor *editor, const struct correction *move)
{
	const struct node *tracer = node_of(editor, move->device), *cpu = node_of_cpu(editor, move->found);
	uint32_t phandle = cpu ? cpu->phandle : 0;

	if (!tracer || !cpu)
		return error_set(editor->error, "the device tree has no node for %s or for CPU %d",
				 move->device->label, move->found);
	if (!phandle) {
		fdt_generate_phandle(editor->tree.fdt, &phandle);
		phandle += move->found;
		vec_push(&editor->edits, (struct edit){ cpu, "phandle", phandle });
	}
	vec_push(&editor->edits, (struct edit){ tracer, "cpu", phandle });
	return true;
}

static bool plan_port(struct editor *editor, const struct correction *move)
{
	const struct node *sender = node_of(editor, move->link->from), *end = NULL;
	node_list outputs = sender ? endpoints_of(sender, false) : (node_list){ 0 };

	vec_for(output, &outputs)
		if (port_of(*output) == move->link->out)
			end = move->kind == CORRECT_OUTPUT
				      ? *output
				      : tree_follow(&editor->tree, *output, "remote-endpoint");
	vec_free(&outputs);
	if (!end)
		return error_set(editor->error, "the device tree has no link from %s to %s",
				 move->link->from->label, move->link->to->label);
	vec_push(&editor->edits, (struct edit){ end->parent, "reg", move->found });
	return true;
}

static int last_node_first(const void *left, const void *right)
{
	return COMPARE(((const struct edit *)right)->node, ((const struct edit *)left)->node);
}

/* An edit moves only what comes after it, so the offsets of the rest stay good. */
static bool write_edited(struct editor *editor, const char *path, char *booted)
{
	size_t size = fdt_totalsize(editor->tree.fdt) + ROOM_FOR_AN_EDIT * editor->edits.count;
	autofree void *copy = xcalloc(size, 1);
	int problem = fdt_open_into(editor->tree.fdt, copy, (int)size);

	if (editor->edits.items)
		qsort(editor->edits.items, editor->edits.count, sizeof(struct edit), last_node_first);
	vec_for(edit, &editor->edits) {
		autofree char *name = xasprintf("port@%x", edit->value);

		problem = problem ?: fdt_setprop_u32(copy, edit->node->offset, edit->property, edit->value);
		if (node_is_named(edit->node, "port"))
			problem = problem ?: fdt_set_name(copy, edit->node->offset, name);
	}
	problem = problem ?: fdt_pack(copy);
	return problem ? error_set(editor->error, "cannot edit the device tree (%s)", fdt_strerror(problem))
		       : named_output_write(path, copy, fdt_totalsize(copy), &(name_list){ &booted, 1, 1 },
					    editor->error);
}

bool tree_write_corrected(const struct topology *topology, const correction_list *corrections,
			  const char *root, const char *path, struct error *error)
{
	autofree char *booted = xasprintf("%s/firmware/fdt", root);
	struct editor editor = { .root = root, .error = error };
	correction_list moves = all_moves(topology, corrections);
	bool done = tree_load(&editor.tree, booted, error);

	vec_for(move, &moves)
		done = done && (move->kind == CORRECT_CPU ? plan_cpu : plan_port)(&editor, move);
	done = done && write_edited(&editor, path, booted);
	tree_free(&editor.tree);
	vec_free(&editor.edits);
	vec_free(&moves);
	return done;
}
