// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/workload/guest.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/kvm.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "harness/workload/image.h"

#define KVM_DEVICE "/dev/kvm"
/* Offsets in the guest's memory, which starts with the workload's file. */
#define VECTORS WORKLOAD_SPAN
#define SYNCHRONOUS_VECTOR (VECTORS + 0x200)
#define STACK (VECTORS + 0x1000)
#define ARGUMENTS (VECTORS + 0x2000)
#define MEMORY_SIZE (2UL * WORKLOAD_SPAN)
#define ADDRESS_BITS 36
/* No memory lies there, so a store to it ends KVM_RUN. */
#define DOORBELL 0x1000

struct guest {
	int kvm, machine, cpu;
	uint8_t *memory;
	struct kvm_run *run;
};

bool guest_can_run(void)
{
	return access(KVM_DEVICE, R_OK | W_OK) == 0;
}

/* The workload pauses in a system call, which here rings the doorbell and returns. */
static void fill_memory(uint8_t *memory, const struct workload *workload)
{
	static const uint32_t handler[] = { 0x390000ff /* strb wzr, [x7] */, 0xd69f03e0 /* eret */ };
	const uint64_t arguments[] = { 0, workload->seed, workload->steps, workload->bursts, workload->pace };
	uint64_t stack[1 + ARRAY_SIZE(arguments)] = { ARRAY_SIZE(arguments) };

	memcpy(memory, workload_image, workload_image_end - workload_image);
	memcpy(memory + SYNCHRONOUS_VECTOR, handler, sizeof(handler));
	for (size_t i = 0, at = ARGUMENTS; i < ARRAY_SIZE(arguments); i++) {
		stack[1 + i] = WORKLOAD_BASE + at;
		at += sprintf((char *)memory + at, "%" PRIu64, arguments[i]) + 1;
	}
	memcpy(memory + STACK, stack, sizeof(stack));
}

#ifdef __aarch64__
#define CORE_REGISTER(name) (KVM_REG_ARM64 | KVM_REG_SIZE_U64 | KVM_REG_ARM_CORE | KVM_REG_ARM_CORE_REG(name))
#define VBAR_EL1 ARM64_SYS_REG(3, 0, 12, 0, 0)

static bool set_register(const struct guest *guest, uint64_t id, uint64_t value)
{
	return ioctl(guest->cpu, KVM_SET_ONE_REG, &(struct kvm_one_reg){ id, (uintptr_t)&value }) == 0;
}

static bool reset_cpu(const struct guest *guest)
{
	struct kvm_vcpu_init kind;

	return ioctl(guest->machine, KVM_ARM_PREFERRED_TARGET, &kind) == 0 &&
	       ioctl(guest->cpu, KVM_ARM_VCPU_INIT, &kind) == 0 &&
	       set_register(guest, CORE_REGISTER(regs.pc), ((const Elf64_Ehdr *)guest->memory)->e_entry) &&
	       set_register(guest, CORE_REGISTER(regs.regs[7]), DOORBELL) &&
	       set_register(guest, CORE_REGISTER(sp_el1), WORKLOAD_BASE + STACK) &&
	       set_register(guest, VBAR_EL1, WORKLOAD_BASE + VECTORS);
}
#else
static bool reset_cpu(const struct guest *guest)
{
	errno = ENOEXEC;
	return false;
}
#endif

static bool create(struct guest *guest, const struct workload *workload)
{
	guest->memory = mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (guest->memory == MAP_FAILED || (guest->kvm = open(KVM_DEVICE, O_RDWR | O_CLOEXEC)) < 0 ||
	    (guest->machine = ioctl(guest->kvm, KVM_CREATE_VM, KVM_VM_TYPE_ARM_IPA_SIZE(ADDRESS_BITS))) < 0 ||
	    (guest->cpu = ioctl(guest->machine, KVM_CREATE_VCPU, 0)) < 0)
		return false;

	const struct kvm_userspace_memory_region region = { .guest_phys_addr = WORKLOAD_BASE,
							    .memory_size = MEMORY_SIZE,
							    .userspace_addr = (uintptr_t)guest->memory };

	fill_memory(guest->memory, workload);
	guest->run = mmap(NULL, sizeof(*guest->run), PROT_READ | PROT_WRITE, MAP_SHARED, guest->cpu, 0);
	return guest->run != MAP_FAILED && ioctl(guest->machine, KVM_SET_USER_MEMORY_REGION, &region) == 0 &&
	       reset_cpu(guest);
}

struct guest *guest_start(const struct workload *workload, struct error *error)
{
	struct guest *guest = xcalloc(1, sizeof(*guest));

	*guest = (struct guest){ -1, -1, -1, MAP_FAILED, MAP_FAILED };
	if ((create(guest, workload) || error_set(error, "cannot make a guest of KVM: %m")) &&
	    guest_run_burst(guest, error))
		return guest;
	guest_end(guest);
	return NULL;
}

bool guest_run_burst(struct guest *guest, struct error *error)
{
	do {
		if (ioctl(guest->cpu, KVM_RUN, 0) != 0 && errno != EINTR)
			return error_set(error, "cannot run the guest: %m");
	} while (guest->run->exit_reason == KVM_EXIT_INTR);
	return (guest->run->exit_reason == KVM_EXIT_MMIO && guest->run->mmio.phys_addr == DOORBELL) ||
	       error_set(error, "the guest stopped for KVM's reason %u", guest->run->exit_reason);
}

void guest_end(struct guest *guest)
{
	if (!guest)
		return;
	if (guest->run != MAP_FAILED)
		munmap(guest->run, sizeof(*guest->run));
	close(guest->cpu);
	close(guest->machine);
	close(guest->kvm);
	if (guest->memory != MAP_FAILED)
		munmap(guest->memory, MEMORY_SIZE);
	free(guest);
}
