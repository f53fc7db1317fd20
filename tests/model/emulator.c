// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"
#include "fixtures/vboard/model/core/build.h"
#include "fixtures/vboard/model/core/clock.h"
#include "tests/model/rig.h"

#define VECTORS 0xffff800080010800
#define NOP 0xd503201f
#define SVC 0xd4000001
#define ERET 0xd69f03e0
#define ISB 0xd5033fdf
#define BR 0xd61f0000
#define BLR 0xd63f0000
#define RET 0xd65f03c0
#define B 0x14000000
#define BL 0x94000000
#define B_NE 0x54000001
#define CBZ 0xb4000000
#define TBZ 0x36000000
#define MSR 0xd5100000
#define MRS 0xd5300000
#define NESTING 2
#define CALL_DEPTH 32

uint64_t rig_registers[REGISTER_COUNT], rig_last_device_write;
uint8_t rig_kernel_buffer[BUFFER_BYTES];

static int breach_log;

struct host_flags *host_flags(unsigned cpu)
{
	static struct host_flags flags[CPUS];

	return &flags[cpu];
}

uint64_t host_read_register(enum host_register name)
{
	return rig_registers[name];
}

void host_write_register(enum host_register name, uint64_t value)
{
	rig_registers[name] = value;
}

bool host_write_virtual(uint64_t address, const uint8_t *bytes, size_t count)
{
	CHECK(rig_registers[REGISTER_PSTATE] != 0);
	if (address < KERNEL_BUFFER || address + count > KERNEL_BUFFER + BUFFER_BYTES)
		return false;
	memcpy(rig_kernel_buffer + (address - KERNEL_BUFFER), bytes, count);
	return true;
}

void host_write_device(uint64_t address, uint32_t value)
{
	rig_last_device_write = address;
}

void host_read_virtual(uint64_t address, void *bytes, size_t count)
{
}

void host_callers(uint64_t *addresses, size_t most)
{
}

void host_report_stores(bool on)
{
}

void host_report_accesses(bool on)
{
}

void rig_build_from(const char *tree)
{
	int ram = memfd_create("ram", 0);
	g_autofree char *ram_argument = g_strdup_printf("ram=/dev/fd/%d", ram);
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL), *folder = g_path_get_dirname(self);
	g_autofree char *tree_argument = g_strdup_printf("dtb=%s/%s", folder, tree);

	CHECK(ftruncate(ram, 1 << 30) == 0);
	breach_log = memfd_create("breaches", 0);

	g_autofree char *log_argument = g_strdup_printf("breaches=/dev/fd/%d", breach_log);

	board_build(CPUS, 3, (char *[]){ tree_argument, ram_argument, log_argument });
	clock_calibrate(1000000, 1000000000);
}

void rig_build(void)
{
	rig_build_from("rig.dtb");
}

const char *rig_breaches(void)
{
	static const char *const names[] = {
#define RULE(symbol, name, requirement) name,
#include "fixtures/vboard/model/interface/rules.def"
#undef RULE
	};
	static GString *text;
	struct breach_record record;

	text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
	for (off_t at = 0; pread(breach_log, &record, sizeof(record), at) > 0; at += sizeof(record))
		g_string_append_printf(text, "%s: %s\n", names[record.rule], record.message);
	return text->str;
}

bool rig_has_breach(enum cause cause, int offset)
{
	struct breach_record record;

	for (off_t at = 0; pread(breach_log, &record, sizeof(record), at) > 0; at += sizeof(record))
		if (record.cause == cause && record.offset == offset)
			return true;
	return false;
}

struct device *rig_device(const char *node, int cpu)
{
	for (unsigned i = 0;; i++) {
		CHECK(i < board.devices->len);

		struct device *device = board.devices->pdata[i];

		if (g_str_equal(device->path, node) && (device->cpu < 0 || device->cpu == cpu))
			return device;
	}
}

void rig_set_fault(const char *fault)
{
	for (unsigned i = 0; i < board.devices->len; i++) {
		struct device *device = board.devices->pdata[i];

		g_free(device->faults.earlier);
		device->faults = (struct faults){ 0 };
	}
	if (fault)
		fault_inject(fault);
	for (unsigned cpu = 0; cpu < CPUS; cpu++)
		if (tracer_of_cpu(cpu))
			tracer_type.reset((struct device *)tracer_of_cpu(cpu));
}

static uint64_t move_system(unsigned cpu, uint32_t opcode, unsigned name, uint64_t value)
{
	rig_registers[REGISTER_PSTATE] = 1 << 2;
	rig_registers[REGISTER_X0] = value;
	CHECK(cpu_supplies_register(name));
	CHECK(cpu_move_system_register(&board.cpus[cpu], board.cpus[cpu].block_start - INSTRUCTION_BYTES,
				       opcode | name << 5));
	return rig_registers[REGISTER_X0];
}

uint64_t rig_read_system(unsigned cpu, unsigned name)
{
	return move_system(cpu, MRS, name, 0);
}

void rig_write_system(unsigned cpu, unsigned name, uint64_t value)
{
	move_system(cpu, MSR, name, value);
}

/* In instructions, and never to the next one. Only a conditional branch goes back, so no loop is endless. */
static int32_t branch_distance(uint64_t address, bool conditional)
{
	return (int32_t)random_below(&address, 60) * 2 + (conditional ? -20 : 2);
}

/* Every address holds an instruction, which follows from the address. */
uint32_t rig_opcode(uint64_t address)
{
	uint32_t distance = branch_distance(address, true), forward = branch_distance(address, false);
	uint64_t state = ~address;
	const uint32_t choices[] = { B | forward,
				     BL | forward,
				     BL | forward,
				     B_NE | FIELD(distance, 18, 0) << 5,
				     CBZ | FIELD(distance, 18, 0) << 5,
				     TBZ | FIELD(distance, 13, 0) << 5,
				     BR,
				     BLR,
				     RET,
				     RET,
				     ISB,
				     a64_is_kernel(address) ? ERET : SVC };
	unsigned choice = random_below(&state, 100);

	if (choice < G_N_ELEMENTS(choices))
		return choices[choice];
	return choice < 30 ? choices[3 + choice % 3] : NOP;
}

void rig_block(unsigned cpu, uint64_t pc, unsigned count, enum branch branch)
{
	rig_registers[REGISTER_PC] = pc;
	if (host_flags(cpu)->watching)
		cpu_begin_block(&board.cpus[cpu], (struct block){ count, branch });
}

struct machine {
	unsigned cpu, depth, calls;
	uint64_t random, pc;
	uint64_t interrupted[NESTING], returns[CALL_DEPTH], targets[4];
};

static bool one_in(struct machine *machine, unsigned chances)
{
	return random_below(&machine->random, chances) == 0;
}

static void take_exception(struct machine *machine, unsigned vector, unsigned class)
{
	uint64_t from = machine->pc;

	machine->pc = VECTORS + vector + (machine->depth ? 0x200 : 0x400);
	machine->interrupted[machine->depth++] = from;
	rig_registers[REGISTER_PSTATE] = 1 << 2;
	rig_registers[REGISTER_ESR_EL1] = (uint64_t) class << 26;
	cpu_take_exception(&board.cpus[machine->cpu], from, machine->pc);
}

/* A recent target, or one at any distance in the same half of the address space. */
static uint64_t indirect_target(struct machine *machine)
{
	uint64_t *target = &machine->targets[random_below(&machine->random, G_N_ELEMENTS(machine->targets))];

	if (one_in(machine, 2) || !*target || a64_is_kernel(*target ^ machine->pc))
		*target =
			machine->pc ^
			(random_next(&machine->random) % BIT(4 + random_below(&machine->random, 30)) & ~3ULL);
	return *target;
}

static void follow_branch(struct machine *machine, uint32_t opcode)
{
	enum branch branch = a64_branch(opcode);
	uint64_t next = machine->pc, at = next - INSTRUCTION_BYTES,
		 caller = machine->returns[machine->calls % CALL_DEPTH];

	if (opcode == ERET) {
		cpu_reconsider(&board.cpus[machine->cpu]);
		machine->pc = machine->interrupted[--machine->depth];
		rig_registers[REGISTER_PSTATE] = machine->depth ? 1 << 2 : 0;
	} else if (opcode == RET && caller && !a64_is_kernel(caller ^ at)) {
		machine->pc = caller;
		machine->calls--;
	} else if (a64_is_indirect(branch)) {
		machine->pc = indirect_target(machine);
	} else if (opcode == ISB) {
		rig_registers[REGISTER_CONTEXTIDR_EL1] += machine->depth;
	} else if (branch != BRANCH_CONDITIONAL || one_in(machine, 2)) {
		machine->pc =
			at + (int64_t)branch_distance(at, branch == BRANCH_CONDITIONAL) * INSTRUCTION_BYTES;
	}
	if (branch == BRANCH_CALL || branch == BRANCH_INDIRECT_CALL)
		machine->returns[++machine->calls % CALL_DEPTH] = next;
}

/* As in QEMU, a block can end anywhere, and can be left early with or without an exception. */
static void run_block(struct machine *machine, path *executed)
{
	unsigned count = 1, longest = 1 + random_below(&machine->random, 12);
	uint32_t last = rig_opcode(machine->pc);

	for (; count < longest && last == NOP; count++)
		last = rig_opcode(machine->pc + count * INSTRUCTION_BYTES);

	unsigned done = one_in(machine, 30) ? random_below(&machine->random, count) : count;

	rig_block(machine->cpu, machine->pc, count, a64_branch(last));
	for (unsigned i = 0; i < done; i++, machine->pc += INSTRUCTION_BYTES)
		vec_push(executed, (struct step){ machine->pc, machine->depth > 0,
						  rig_registers[REGISTER_CONTEXTIDR_EL1] });
	if (done == count)
		host_flags(machine->cpu)->finished = true;
	if (done == count && last == SVC)
		take_exception(machine, 0, 0x15);
	else if (done == count && last != NOP)
		follow_branch(machine, last);
	else if (done < count && machine->depth < NESTING && one_in(machine, 4))
		take_exception(machine, 0, 0x24);
	if (machine->depth < NESTING && one_in(machine, 100))
		take_exception(machine, 0x80, 0);
}

void rig_execute(unsigned cpu, uint64_t seed, unsigned blocks, path *executed)
{
	struct machine machine = { .cpu = cpu, .random = seed, .pc = USER_CODE };

	rig_registers[REGISTER_PSTATE] = 0;
	rig_registers[REGISTER_CONTEXTIDR_EL1] = 1000;
	cpu_reconsider(&board.cpus[cpu]);
	for (unsigned i = 0; i < blocks || machine.depth; i++)
		run_block(&machine, executed);
	take_exception(&machine, 0x80, 0);
}
