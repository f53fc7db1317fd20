// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands for a driver's module in ../lines.c, which finds lines by their comments. */
int hardware(int value);
int sample_probe(int value);
int sample_enable(int value);
void sample_exit(void);

static inline int scaled(int value)
{
	return hardware(value) * 3; /* inlined */
}

__attribute__((section(".init.text"))) int sample_probe(int value)
{
	return hardware(value) + 1; /* probe */
}

int sample_enable(int value)
{
	int first, copy; /* declaration */

	first = hardware(value);       /* enable */
	copy = first;                  /* folded */
	return hardware(hardware(1) +  /* sum */
			scaled(copy)); /* call */
}

__attribute__((section(".exit.text"))) void sample_exit(void)
{
	hardware(0); /* exit */
}
